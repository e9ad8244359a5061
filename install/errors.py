class InstallError(Exception):
    """Set-up could not be done. The message gives the file, the cause and the mend."""
