"""A model of Claude Code's permission rules. The guard never uses it."""
