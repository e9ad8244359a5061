"""The scope, and the judging of a call against it."""
