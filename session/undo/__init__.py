"""`hedgerow diff` and `hedgerow undo`: show what a run changed, and take it back."""
