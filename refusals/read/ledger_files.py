"""The files that hold a project's whole record: archived and set-aside segments too."""

from collections.abc import Collection
from glob import escape, glob
from typing import NamedTuple

from ...ledger import layout
from ...ledger.integrity.findings import span_is
from ...ledger.maintenance.archived import with_archived


class LedgerFiles(NamedTuple):
    """One ledger's segments, oldest first."""

    state: str
    segments: list[str]
    missing: str | None  # Says which of its oldest entries were not found.


def ledgers_of(state: str, folders: Collection[str] = ()) -> list[LedgerFiles]:
    """Return the ledgers that were set aside in a state folder, then the one in use.

    An archive may have been moved to one of `folders`.
    """
    earlier = sorted(glob(f"{escape(state)}/set-aside/*"))
    return [_with_archive(each, folders) for each in (*earlier, state)]


def _with_archive(state: str, folders: Collection[str]) -> LedgerFiles:
    segments, places = with_archived(layout.segments(state), folders)
    missing = None
    if (first := min(segments, default=1)) > 1:
        where = f"not in the archive at {' or '.join(places)}" if places else "missing"
        missing = f"{span_is(1, first - 1)} {where}"
    return LedgerFiles(state, [segments[first] for first in sorted(segments)], missing)
