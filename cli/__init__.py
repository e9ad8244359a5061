"""The commands. They parse arguments and print; the logic lives in the other folders."""
