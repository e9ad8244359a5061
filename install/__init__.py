"""Set-up: the starter scope, acceptance, the wrapper and the settings entries."""
