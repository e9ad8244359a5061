"""The Stop gate and its checks."""
