"""What we know of the programs that run our hooks."""
