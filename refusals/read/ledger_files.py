"""The files that hold a project's whole record: archived and set-aside segments too."""

import os
from collections.abc import Collection
from glob import escape, glob
from typing import NamedTuple

from ...ledger import layout
from ...ledger.integrity.findings import span_is
from ...ledger.read import archive_entries


class LedgerFiles(NamedTuple):
    """One ledger's segments, oldest first."""

    state: str
    segments: list[str]
    missing: str | None  # Says which of its oldest entries were not found.


def ledgers_of(state: str, folders: Collection[str] = ()) -> list[LedgerFiles]:
    """Return the ledgers that were set aside in a state folder, then the one in use.

    An archive is looked for where it was put, and among `folders`, to which it may have been moved.
    """
    earlier = sorted(glob(f"{escape(state)}/set-aside/*"))
    return [_with_archive(each, folders) for each in (*earlier, state)]


def _with_archive(state: str, folders: Collection[str]) -> LedgerFiles:
    segments = layout.segments(state)
    oldest = min(segments, default=1)
    unsearched = list(segments.values()) if oldest > 1 else []
    places: dict[str, None] = {}
    while unsearched:  # The record of one archiving may have been archived by the next.
        for entry in _archive_entries(unsearched.pop()):
            moved = (each for each in folders if os.path.basename(each) == entry.get("ledger"))
            for place in (*moved, str(entry.get("to"))):
                if place in places:
                    continue
                places[place] = None
                for first, path in _segments_in(place).items():
                    if first < oldest and first not in segments:
                        segments[first] = path
                        unsearched.append(path)
    missing = None
    if (first := min(segments, default=1)) > 1:
        where = f"not in the archive at {' or '.join(places)}" if places else "missing"
        missing = f"{span_is(1, first - 1)} {where}"
    return LedgerFiles(state, [segments[first] for first in sorted(segments)], missing)


def _archive_entries(segment: str) -> list[dict[str, object]]:
    try:
        return list(archive_entries([segment]))
    except OSError:  # The reader of the segment names the cause.
        return []


def _segments_in(folder: str) -> dict[int, str]:
    try:
        return layout.segments_in(folder)
    except (OSError, ValueError):  # An archive out of reach is reported as a missing one is.
        return {}
