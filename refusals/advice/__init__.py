"""Which refusals belong together, and what would end them."""
