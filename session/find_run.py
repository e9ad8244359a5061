"""Find runs in the ledger: all of them, the latest, or one by its id or the start of it.

A run is what lies between a `session-start` entry and its `session-end`. Its id is the one that
`hedgerow run` gave it, or else its session's. A resumed session has several runs.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from ..common.errors import InputError
from ..ledger import layout, read
from ..ledger.read import Entry, entries_from
from .history import is_start

_MOST_NAMED = 5


@dataclass
class LedgerRun:
    """`end` is None for a run that was killed or is still going."""

    start: Entry
    end: Entry | None = None

    @property
    def id(self) -> str:
        return str(self.start.get("run_id") or self.start.get("session") or "")

    def owns(self, entry: Entry) -> bool:
        """Whether an entry is of this run's session and agent. It may be of another run of them."""
        return _whose(entry) == _whose(self.start)

    def entries(self, state: str) -> Iterator[Entry]:
        """Yield the run's entries after its start."""
        for entry in entries_from(state, self.start["seq"] + 1):
            if self.owns(entry):
                if is_start(entry):
                    return
                yield entry
                if entry.get("kind") == "session-end":
                    return


def runs_in(state: str) -> list[LedgerRun]:
    """Return the runs that have not been archived, oldest first."""
    runs: list[LedgerRun] = []
    unended: dict[tuple[str, str], LedgerRun] = {}
    for entry in entries_of_kind(state, "session-"):
        if is_start(entry):
            runs.append(LedgerRun(entry))
            unended[_whose(entry)] = runs[-1]
        elif entry.get("kind") == "session-end" and (run := unended.pop(_whose(entry), None)):
            run.end = entry
    return runs


def find_run(runs: list[LedgerRun], wanted: str | None) -> LedgerRun:
    """Return the latest run, or the latest whose own id or session's id starts with `wanted`."""
    if not runs:
        raise InputError("no run is recorded in this project yet.")
    if wanted is None:
        return runs[-1]
    found: dict[str, LedgerRun] = {}
    for run in runs:
        run_id, session = run.start.get("run_id"), run.start.get("session")
        if isinstance(session, str) and session.startswith(wanted):
            found[session] = run
        elif isinstance(run_id, str) and run_id.startswith(wanted):
            # A session that the agent starts inherits the run's id.
            if run_id not in found or run.owns(found[run_id].start):
                found[run_id] = run
    if wanted in found:
        return found[wanted]
    if not found or not wanted:
        raise InputError(f'no run has an id that starts with "{wanted}". See `hedgerow runs`.')
    if len(found) > 1:
        names = ", ".join([*found][-_MOST_NAMED:])
        raise InputError(f'"{wanted}" starts {len(found)} ids, such as {names}. Give more of it.')
    return next(iter(found.values()))


def entries_of_kind(state: str, start_of_kind: str) -> Iterator[Entry]:
    """Yield the entries whose kind starts so, without parsing the many others."""
    mark = f'"kind":"{start_of_kind}'.encode()
    for path in layout.segments(state).values():
        with open(path, "rb") as file:
            for entry in map(read.parse, (line for line in file if mark in line)):
                if entry and str(entry.get("kind")).startswith(start_of_kind):
                    yield entry


def _whose(entry: Entry) -> tuple[str, str]:
    return str(entry.get("session")), str(entry.get("agent"))
