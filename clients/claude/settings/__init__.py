"""Claude Code's settings files: where they are, and which of them it would ignore."""
