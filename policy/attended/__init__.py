"""What a person who is present may let through. Only a refused call loads this."""
