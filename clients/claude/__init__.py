"""What we know of Claude Code, beyond a call's payload."""
