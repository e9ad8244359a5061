"""What happens on standard output and error beside a command's own words."""
