"""The builtins that change the shell itself."""
