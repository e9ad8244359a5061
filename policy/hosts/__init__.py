"""The hosts that a call connects to, and whether the scope lists them."""
