"""What Claude Code runs: the sh wrapper, and a thin handler for each event."""
