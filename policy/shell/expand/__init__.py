"""From the words of a command to the arguments that a program gets."""
