"""A run as the ledger has it. The gate keeps no count of its own anywhere else."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from itertools import chain

from ..ledger import layout, read
from ..ledger.append import Writer
from ..ledger.calls import RecordedCall, calls
from ..ledger.format import now
from ..ledger.read import Entry
from ..ledger.verify import recent_damage

PASSED, BLOCKED, FAILED, UNPROVEN = "passed", "blocked", "failed", "unproven"
READING_TOOLS = ("Read", "Grep", "Glob", "WebFetch", "WebSearch")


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
    """Return the entries after `start`, or those of the last two segments if there is none.

    So it is too if the ledger was begun anew. Times are not looked at: a clock can be set back.
    """
    segments = read.current_segments(state)
    if start and segments and start.seq >= min(segments) and not _still_holds(state, start):
        start = None
    if start:
        return read.entries_from(state, start.seq + 1)
    return chain.from_iterable(map(read.entries_in, list(segments.values())[-2:]))


def damage(state: str, start: Position | None) -> str | None:
    """Say what is wrong with the ledger since its last checkpoint, or since `start`."""
    if start and not start.seq and not position(state).seq:
        return None  # Under a user-level scope, a project's ledger begins with its first run.
    if found := recent_damage(state):
        return f"the ledger is damaged: {found[0].message}"
    if start and start.seq >= min(layout.segments(state)) and not _still_holds(state, start):
        return f"the ledger was rewritten or replaced: entry {start.seq} is not what it was"
    return None


def _still_holds(state: str, start: Position) -> bool:
    segments = layout.segments(state)
    with open(segments[max(first for first in segments if first <= start.seq)], "rb") as file:
        lines = (line for line in file if b'"seq":%d,' % start.seq in line[:40])
        return any(sha256(line[:-1]).hexdigest() == start.hash for line in lines)


class History:
    """A run's own entries, and the little that the gate needs of all others since it began.

    Those are not kept, as a session may stay open while thousands of others come and go.

    began_at        the number of the first entry that may be of this run's time
    lost_head       the ledger's head file was rebuilt
    scope_accepted  someone ran `hedgerow accept`
    other_agents    those whose sessions made a call that could change a file
    """

    def __init__(self, entries: Iterable[Entry], session: str | None, agent: str | None) -> None:
        self._begin(0)
        for entry in entries:
            kind = entry.get("kind")
            whose = entry.get("session"), entry.get("agent")
            is_own = kind != "scope" and whose == (session, agent)
            # A session is not a run: `--resume` begins another. Compaction does not.
            if is_own and kind == "session-end":
                self._begin(entry["seq"] + 1)
                continue
            if not self.began_at or (is_own and is_start(entry)):
                self._begin(entry["seq"])
            if is_own:
                self.own.append(entry)
            if entry.get("lost_head"):
                self.lost_head = True
            if kind == "scope" and entry.get("change") == "accepted":
                self.scope_accepted = True
            if kind == "call" and entry.get("session") != session and _may_change_files(entry):
                self.other_agents.add(entry.get("agent"))
        self.other_agents.discard(agent)
        self.start = self.own[0] if self.own and is_start(self.own[0]) else None

    def _begin(self, seq: int) -> None:
        self.began_at = seq
        self.own: list[Entry] = []
        self.lost_head = self.scope_accepted = False
        self.other_agents: set[str | None] = set()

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


def _may_change_files(call: Entry) -> bool:
    return call.get("answer") != "deny" and call.get("tool") not in READING_TOOLS


def is_start(entry: Entry) -> bool:
    return entry.get("kind") == "session-start" and entry.get("source") != "compact"
