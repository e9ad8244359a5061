"""`hedgerow run`."""
