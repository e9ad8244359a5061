"""The hash-chained record of what an agent tried."""
