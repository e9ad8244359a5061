"""A scope as settings for the kernel's sandbox."""
