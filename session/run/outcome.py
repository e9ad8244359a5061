"""What became of a run that `hedgerow run` started: its exit code, and the line that says why."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ...clients.claude.stream import Stream
from ...common.text import counted
from ...install.doctor.installation import last_checkpoint
from ...ledger.calls import RecordedCall, calls
from ...ledger.errors import LedgerError
from ...ledger.read import Entry
from ...policy.project import Project
from ..history import FAILED, PASSED, UNPROVEN, History, Position, damage, entries_after
from ..lifecycle import conclude
from .preflight import UNGUARDED

NOT_PASSED, TOO_MANY_REFUSALS = 3, 4
_WORST_FIRST = (FAILED, UNPROVEN, PASSED)

# A run's entries, by session and agent.
Sessions = dict[tuple[str | None, str | None], list[Entry]]


@dataclass
class RunOutcome:
    calls: int = 0
    refusals: Counter[str] = field(default_factory=Counter[str])  # By who refused.
    verdict: str = UNPROVEN
    why: str = "the gate gave no verdict"
    changed: dict[str, Any] | None = None
    unguarded: str | None = None  # How we know that the guard was not running.
    failure: int = 0  # Claude Code's own exit code.
    warnings: list[str] = field(default_factory=list[str])

    def exit(self, max_refusals: int | None) -> tuple[int, str]:
        """Return the first exit code that applies, and what it means."""
        if self.unguarded:
            return UNGUARDED, f"the guard was not running: {self.unguarded}"
        if self.failure:
            return self.failure, "Claude Code failed"
        if self.verdict != PASSED:
            return NOT_PASSED, "the gate did not pass"
        if max_refusals is not None and self.refusals.total() > max_refusals:
            return TOO_MANY_REFUSALS, f"more than {counted(max_refusals, 'refusal')}"
        return 0, ""

    def line(self, max_refusals: int | None) -> str:
        """Sum the run up in one line."""
        code, meaning = self.exit(max_refusals)
        refusals = counted(self.refusals.total(), "refusal")
        refusers = ", ".join(f"{by} {count}" for by, count in sorted(self.refusals.items()))
        parts = [
            f"{counted(self.calls, 'call')}, {_with_detail(refusals, refusers)}",
            f"gate {self.verdict} ({self.why})",
            self._changes(),
            _with_detail(f"exit {code}", meaning),
        ]
        return "; ".join(parts)

    def _changes(self) -> str:
        if self.changed is None:
            return "changes unknown"
        parts: list[str] = []
        if files := self.changed["files"]:
            named = ", ".join(self.changed["paths"][:3])
            more = ", …" if files > 3 else ""
            parts.append(f"{counted(files, 'file')} ({named}{more})")
        if commits := self.changed["commits"]:
            parts.append(counted(commits, "commit"))
        seen = " in the folders that could be listed" if self.changed.get("partial") else ""
        return f"changed {' and '.join(parts) or 'nothing'}{seen}"


def _with_detail(text: str, detail: str) -> str:
    return f"{text} ({detail})" if detail else text


def outcome_of(
    project: Project, run_id: str, start: Position, stream: Stream, code: int
) -> RunOutcome:
    """Work out a finished run's outcome from the ledger, the stream and the client's `code`."""
    outcome = RunOutcome(failure=_failure(code, stream))
    try:
        _read_ledger(outcome, project, run_id, start, stream)
        outcome.warnings += map(str, last_checkpoint(project))
    except (LedgerError, OSError) as error:  # The run has happened, so this is no exit 2.
        outcome.verdict, outcome.why = UNPROVEN, str(error)
        outcome.calls, outcome.refusals = len(stream.calls), Counter(stream.refusals.values())
    return outcome


def _failure(code: int, stream: Stream) -> int:
    """Return the client's exit code as a shell would give it, or 1 if only its stream failed."""
    if code < 0:
        return 128 - code  # A signal ended it.
    return code or int(stream.failed)


def _read_ledger(
    outcome: RunOutcome, project: Project, run_id: str, start: Position, stream: Stream
) -> None:
    """Fill in `outcome`: the counts, the gate's verdict, and whatever overrules that verdict."""
    _conclude_killed(project, _sessions(project, run_id, start, stream))
    sessions = _sessions(project, run_id, start, stream)  # Again, for the verdicts just recorded.
    recorded = [call for entries in sessions.values() for call in calls(entries)]
    outcome.calls = _count_calls(recorded, stream)
    outcome.refusals = _count_refusals(recorded, stream)

    _take_worst_verdict(outcome, sessions)
    if outcome.failure and outcome.verdict == PASSED:
        outcome.verdict, outcome.why = UNPROVEN, "Claude Code failed after the gate's last pass"
    if broken := damage(project.state, start):
        outcome.verdict, outcome.why = FAILED, broken

    if not sessions and (stream.began or not outcome.failure):
        outcome.unguarded = "no hook recorded anything; see `hedgerow doctor`"
    elif not broken:  # An entry that a damaged ledger lacks shows nothing.
        outcome.unguarded = _about_unjudged_calls(recorded, stream)
    if outcome.unguarded and outcome.verdict == PASSED:
        outcome.verdict, outcome.why = UNPROVEN, "not every call was judged"


def _sessions(project: Project, run_id: str, start: Position, stream: Stream) -> Sessions:
    """Return the sessions that the stream names and that bear the run's id, or else either kind.

    The id alone is not enough, since a client that the agent starts inherits it.
    """
    sessions: Sessions = {}
    for entry in entries_after(project.state, start):
        if isinstance(entry.get("session"), str) and "kind" in entry:
            sessions.setdefault((entry["session"], entry.get("agent")), []).append(entry)
    named = {who: entries for who, entries in sessions.items() if who[0] in stream.sessions}
    with_id = {
        who: entries
        for who, entries in sessions.items()
        if any(entry.get("run_id") == run_id for entry in entries)
    }
    both = {who: entries for who, entries in named.items() if who in with_id}
    return both or named or with_id


def _conclude_killed(project: Project, sessions: Sessions) -> None:
    """Give a verdict to each session that was killed before its SessionEnd hook could."""
    for (session, agent), entries in sessions.items():
        if not any(entry["kind"] == "session-end" for entry in entries):
            conclude(project, agent, {"session_id": session})


def _call_id(call: RecordedCall) -> str:
    return str(call.entry.get("tool_use_id"))


def _count_calls(recorded: list[RecordedCall], stream: Stream) -> int:
    only_in_stream = {*stream.calls, *stream.refusals} - {_call_id(call) for call in recorded}
    return len(recorded) + len(only_in_stream)


def _count_refusals(recorded: list[RecordedCall], stream: Stream) -> Counter[str]:
    """Count by who refused: those in the ledger, and those that only the stream has."""
    refused = [call for call in recorded if call.outcome == "refused"]
    refusers = Counter[str]()
    for call in refused:
        # A call whose `ran` entry was lost looks refused by nobody in particular.
        if call.by != "unknown" or call.entry.get("tool_use_id") not in stream.ran:
            refusers[str(call.by)] += 1
    in_ledger = {_call_id(call) for call in refused}
    refusers.update(by for call_id, by in stream.refusals.items() if call_id not in in_ledger)
    return refusers


def _about_unjudged_calls(recorded: list[RecordedCall], stream: Stream) -> str | None:
    judged = {_call_id(call) for call in recorded if call.entry["kind"] == "call"}
    unjudged = stream.ran - judged
    return f"{counted(len(unjudged), 'call')} ran that it never saw" if unjudged else None


def _take_worst_verdict(outcome: RunOutcome, sessions: Sessions) -> None:
    """Give `outcome` the worst of the sessions' verdicts, and the sum of their changes.

    After /clear a run has several sessions, and each has a baseline of its own.
    """
    verdicts: list[Entry] = []
    for (session, agent), entries in sessions.items():
        before_end = [entry for entry in entries if entry["kind"] != "session-end"]
        verdicts.append(History(before_end, session, agent).standing_verdict() or {})
    if worst := min(verdicts, key=_rank, default=None):
        outcome.verdict, outcome.why = worst["verdict"], worst["why"]
        outcome.changed = _sum_of([each.get("changed") for each in verdicts])


def _rank(verdict: Entry) -> int:
    return _WORST_FIRST.index(verdict.get("verdict", UNPROVEN))


def _sum_of(changes: list[Any]) -> dict[str, Any] | None:
    """Add up the `changed` fields of several verdicts. If any is unknown, so is the sum."""
    if None in changes:
        return None
    total: dict[str, Any] = {}
    for each in changes:
        total |= each  # For the other keys, such as `partial`.
    total["files"] = sum(each["files"] for each in changes)
    total["commits"] = sum(each["commits"] for each in changes)
    total["paths"] = list(dict.fromkeys(path for each in changes for path in each["paths"]))
    return total
