from ..common.errors import HedgerowError


class InstallError(HedgerowError):
    """Set-up could not be done. The message gives the file, the cause and the fix."""
