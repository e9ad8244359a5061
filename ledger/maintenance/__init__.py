"""Moving old entries away, and going on after damage."""
