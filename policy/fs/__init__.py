"""Paths, and the file system as a call would find it."""
