"""The uses of a closed file that give nothing of it away, such as loading it."""
