"""What Claude Code runs: the sh wrapper, and one thin module for each event."""
