"""A run as the ledger has it. The gate keeps no count of its own anywhere else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256

from ..ledger import layout, read
from ..ledger.append import Writer
from ..ledger.calls import RecordedCall, calls
from ..ledger.format import now
from ..ledger.read import Entry
from ..ledger.verify import verify

PASSED, BLOCKED, FAILED, UNPROVEN = "passed", "blocked", "failed", "unproven"


@dataclass(frozen=True)
class Position:
    """Where the ledger ended at some moment."""

    seq: int
    hash: str
    time: str


def position(state: str) -> Position:
    with Writer(state) as writer:
        return Position(writer.head.seq, writer.head.hash, now())


def entries_after(state: str, start: Position | None) -> Iterator[Entry]:
    """Yield the entries after `start`, or those of the last two segments if there is none.

    So it is too if the ledger was begun anew. Times are not looked at: a clock can be set back.
    """
    segments = layout.segments(state)
    if start and segments and start.seq >= min(segments) and not _still_holds(state, start):
        start = None
    firsts = list(segments)  # The number of each segment's first entry.
    older = [first for first in firsts if first <= start.seq + 1] if start else firsts[:-1]
    begin = max(len(older) - 1, 0)  # The last of the older segments holds the start.
    for first in firsts[begin:]:
        for entry in read.entries_in(segments[first]):
            if start is None or entry["seq"] > start.seq:
                yield entry


def damage(state: str, start: Position | None) -> str | None:
    """Say what is wrong with the ledger since its last checkpoint, or since `start`."""
    if start and not start.seq and not position(state).seq:
        return None  # Under a user-level scope, a project's ledger begins with its first run.
    report = verify(state, since_checkpoint=True)
    if not report.intact:
        return f"the ledger is damaged: {report.findings[0].message}"
    if start and start.seq >= min(layout.segments(state)) and not _still_holds(state, start):
        return f"the ledger was rewritten or replaced: entry {start.seq} is not what it was"
    return None


def _still_holds(state: str, start: Position) -> bool:
    segments = layout.segments(state)
    with open(segments[max(first for first in segments if first <= start.seq)], "rb") as file:
        lines = (line for line in file if b'"seq":%d,' % start.seq in line[:40])
        return any(sha256(line[:-1]).hexdigest() == start.hash for line in lines)


class History:
    """`entries` is all that was recorded since the run began, `own` the run's part of that."""

    def __init__(self, entries: Sequence[Entry], session: str | None, agent: str | None) -> None:
        def is_own(entry: Entry) -> bool:
            if entry.get("kind") == "scope":
                return False
            return (entry.get("session"), entry.get("agent")) == (session, agent)

        # A session is not a run: `--resume` begins another. Compaction does not.
        begins = 0
        for number, entry in enumerate(entries):
            if is_own(entry) and entry.get("kind") == "session-end":
                begins = number + 1
            elif is_own(entry) and is_start(entry):
                begins = number
        self.entries = entries[begins:]
        self.own = [entry for entry in self.entries if is_own(entry)]
        self.start = self.own[0] if self.own and is_start(self.own[0]) else None

    def verdicts(self, subagent: str | None = None) -> list[Entry]:
        found = (entry for entry in self.own if entry.get("kind") == "verdict")
        return [entry for entry in found if entry.get("subagent") == subagent]

    def refusals(self) -> list[RecordedCall]:
        return [call for call in calls(self.own) if call.outcome == "refused"]

    def standing_verdict(self) -> Entry | None:
        """Return the run's verdict: none after a block, or once the agent has worked on."""
        for entry in reversed(self.own):
            kind, by_main = entry.get("kind"), entry.get("subagent") is None
            if kind == "verdict" and by_main:
                return None if entry.get("verdict") == BLOCKED else entry
            if kind == "call" and (by_main or entry.get("answer") != "deny"):
                return None
        return None


def is_start(entry: Entry) -> bool:
    return entry.get("kind") == "session-start" and entry.get("source") != "compact"
