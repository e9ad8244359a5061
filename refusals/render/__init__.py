"""The report as data, and in each output format."""
