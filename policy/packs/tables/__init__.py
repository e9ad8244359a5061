"""One module a pack, each with SUMMARY and RULES. `rule.py` explains how to write a row."""
