"""A model of Claude Code's own permission list. The guard never uses it."""
