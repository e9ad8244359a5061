"""The one failure that `ledger` raises. Damage found by verify is a finding, not an error."""

from ..common.errors import HedgerowError


class LedgerError(HedgerowError):
    """Something could not be done. The message gives the cause and the fix."""
