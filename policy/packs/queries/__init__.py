"""Readers of what a database client is given: SQL, and short scripts."""
