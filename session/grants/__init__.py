"""Making and removing grants. `policy/attended/` applies them."""
