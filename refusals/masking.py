"""Make a recorded text fit to show."""

from ..ledger.mask import mask
from ..policy.fs.paths import as_sent, shown

LONGEST_TEXT = 1000


def masked(text: str) -> str:
    """Return `text` with its secrets masked, cut at LONGEST_TEXT."""
    return as_sent(mask(shown(text), LONGEST_TEXT))
