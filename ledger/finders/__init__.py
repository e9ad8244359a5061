"""The ways to find a secret in text. `ledger.mask` loads each only for text with a cue for it."""
