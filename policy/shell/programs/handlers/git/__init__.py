"""git and its subcommands."""
