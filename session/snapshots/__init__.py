"""Copies of a project's files, taken around each run and before a call destroys one."""
