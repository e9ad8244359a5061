"""`hedgerow lint`: commands in instructions that would be refused."""
