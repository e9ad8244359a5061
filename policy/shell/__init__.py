"""Bash: the parser, and an interpreter that turns a command into accesses."""
