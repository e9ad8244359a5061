"""One row for each program that we know. `notation.py` explains a row."""
