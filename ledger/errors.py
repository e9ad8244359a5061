"""The one failure that `ledger` raises. Damage found by verify is a finding, not an error."""


class LedgerError(Exception):
    """Something could not be done. The message gives the cause and the mend."""
