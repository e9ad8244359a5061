"""Find the segments that `archive` moved away, for a reader that wants the whole record."""

import os
from collections.abc import Collection

from .. import layout
from ..read import Entry, archive_entries


def with_archived(
    segments: dict[int, str], folders: Collection[str] = ()
) -> tuple[dict[int, str], list[str]]:
    """Return these segments with the older ones that were archived, and the places searched.

    An archive is looked for where it was put, and among `folders`, to which it may have been moved.
    """
    found = dict(segments)
    oldest = min(segments, default=1)
    unsearched = list(segments.values()) if oldest > 1 else []
    places: list[str] = []
    while unsearched:  # The record of one archiving may have been archived by the next.
        for entry in _archive_entries(unsearched.pop()):
            moved = (each for each in folders if os.path.basename(each) == entry.get("ledger"))
            for place in (*moved, str(entry.get("to"))):
                if place in places:
                    continue
                places.append(place)
                for first, path in _segments_in(place).items():
                    if first < oldest and first not in found:
                        found[first] = path
                        unsearched.append(path)
    return found, places


def _archive_entries(segment: str) -> list[Entry]:
    try:
        return list(archive_entries([segment]))
    except OSError:  # The reader of the segment names the cause.
        return []


def _segments_in(folder: str) -> dict[int, str]:
    try:
        return layout.segments_in(folder)
    except (OSError, ValueError):  # An archive out of reach is reported as a missing one is.
        return {}
