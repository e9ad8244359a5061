"""Choosing entries, and putting them in words."""
