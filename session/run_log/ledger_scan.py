"""Find each session's stretch of the ledger, reading only the entries that a listing needs."""

import math
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from ...common.lines import lines_with, mapped
from ...ledger import layout, read
from ...ledger.maintenance.archived import with_archived
from ...ledger.read import Entry
from ..find_run import LedgerRun, runs_in
from ..history import is_start

# Nine entries in ten are calls that ran and their outcomes, and hold none of these.
_MARKS = (
    *(b'"kind":"session-', b'"kind":"verdict"'),
    *(b'"answer":"deny"', b'"outcome":"refused"', b'"sends":true'),
)


@dataclass
class Stretch(LedgerRun):
    """One `claude` process's time in one session.

    notable   its verdicts, refusals and calls that acted on another machine
    segments  the files that hold it
    resumed   when the session was next started, if it was
    """

    notable: list[Entry] = field(default_factory=list[Entry])
    segments: list[str] = field(default_factory=list[str])
    resumed: str | None = None

    def all_entries(self) -> Iterator[Entry]:
        """Yield every entry after its start, from archived segments too."""
        for path in self.segments:
            for entry in read.entries_in(path):
                if entry["seq"] > self.start["seq"] and self.owns(entry):
                    if is_start(entry):
                        return
                    yield entry
                    if entry.get("kind") == "session-end":
                        return


def stretches_in(state: str, since: str | None, warn: Callable[[str], None]) -> list[Stretch]:
    """Return the stretches, oldest first: all that began after `since`, and some before."""
    found: list[Stretch] = []
    latest: dict[tuple[str, str], Stretch] = {}
    paths = _segments(state, since, warn)
    for number, path in enumerate(paths):
        onwards = paths[number:]
        for entry in _notable_entries(path):
            whose = str(entry.get("session")), str(entry.get("agent"))
            stretch = latest.get(whose)
            if is_start(entry) and isinstance(entry.get("time"), str):
                if stretch:
                    stretch.resumed = entry["time"]
                latest[whose] = Stretch(entry, segments=onwards)
                found.append(latest[whose])
            elif stretch is None or stretch.end:
                continue
            elif entry.get("kind") == "session-end":
                stretch.end = entry
            else:
                stretch.notable.append(entry)
    return found


def entries_of_run(state: str, wanted: str) -> tuple[tuple[str, int, float], ...]:
    """Return the session, the first `seq` and the last of each stretch of a `hedgerow run`.

    `wanted` is the run's id or its start. A later run of the same session is left out.
    """
    found: list[tuple[str, int, float]] = []
    next_starts: dict[str, float] = {}
    for run in reversed(runs_in(state)):
        session = str(run.start.get("session"))
        if str(run.start.get("run_id") or "").startswith(wanted):
            found.append((session, run.start["seq"], next_starts.get(session, math.inf) - 1))
        next_starts[session] = run.start["seq"]
    return tuple(found)


def _notable_entries(path: str) -> list[Entry]:
    with mapped(path) as data:
        lines = sorted({line for mark in _MARKS for line in lines_with(data, mark)})
        return [entry for start, end in lines if (entry := read.parse(data[start:end]))]


def _segments(state: str, since: str | None, warn: Callable[[str], None]) -> list[str]:
    """Return the segments that may hold entries after `since`, archived ones too."""
    segments = layout.segments(state)
    if segments and min(segments) > 1 and not _begins_before(segments[min(segments)], since):
        segments, places = with_archived(segments)
        for gone in (place for place in places if not os.access(place, os.R_OK)):
            warn(f"the archive {gone} is not there, so of its runs only kept ones are listed.")
    paths = [segments[first] for first in sorted(segments)]
    # Only from the front, since after a clock was set back a later segment can look old too.
    older = sum(1 for _ in takewhile(lambda path: _begins_before(path, since), paths))
    return paths[max(older - 1, 0) :]


def _begins_before(path: str, since: str | None) -> bool:
    first = next(read.entries_in(path), None) if since else None
    return bool(first and since and str(first.get("time")) < since)
