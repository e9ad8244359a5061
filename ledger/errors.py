"""The failures that `ledger` raises. Damage found by verify is a finding, not an error."""

from ..common.errors import HedgerowError, LockHeld


class LedgerError(HedgerowError):
    """Something could not be done. The message gives the cause and the fix."""


class LedgerLocked(LedgerError, LockHeld):
    """One of the ledger's locks could not be had. That says nothing of the ledger's health."""
