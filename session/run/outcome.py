"""What became of a run that `hedgerow run` started: its exit code, and the line that says why."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ...clients.claude.stream import Stream
from ...common.text import counted
from ...install.doctor.installation import last_checkpoint
from ...ledger.calls import calls
from ...ledger.errors import LedgerError
from ...ledger.read import Entry
from ...policy.project import Project
from ..history import FAILED, PASSED, UNPROVEN, History, Position, damage, entries_after
from ..lifecycle import conclude
from .preflight import UNGUARDED

NOT_PASSED, TOO_MANY_REFUSALS = 3, 4
_WORST_FIRST = (FAILED, UNPROVEN, PASSED)


@dataclass
class RunOutcome:
    calls: int = 0
    refusals: Counter[str] = field(default_factory=Counter[str])  # By who refused.
    verdict: str = UNPROVEN
    why: str = "the gate gave no verdict"
    changed: dict[str, Any] | None = None
    unguarded: str | None = None  # How we know that the guard was not running.
    failure: int = 0  # Claude Code's own.
    warnings: list[str] = field(default_factory=list[str])

    def exit(self, max_refusals: int | None) -> tuple[int, str]:
        """The first code that applies, and what it means."""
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
        code, meaning = self.exit(max_refusals)
        sources = ", ".join(f"{by} {n}" for by, n in sorted(self.refusals.items()))
        parts = [
            f"{counted(self.calls, 'call')}, {counted(self.refusals.total(), 'refusal')}"
            + (f" ({sources})" if sources else ""),
            f"gate {self.verdict} ({self.why})",
            self._changes(),
            f"exit {code}" + (f" ({meaning})" if meaning else ""),
        ]
        return "; ".join(parts)

    def _changes(self) -> str:
        if self.changed is None:
            return "changes unknown"
        files, commits, paths = (self.changed[key] for key in ("files", "commits", "paths"))
        named = ", ".join(paths[:3]) + (", …" if files > 3 else "")
        parts = [f"{counted(files, 'file')} ({named})"] if files else []
        parts += [counted(commits, "commit")] if commits else []
        seen = " in the folders that could be listed" if self.changed.get("partial") else ""
        return f"changed {' and '.join(parts) or 'nothing'}{seen}"


def outcome_of(
    project: Project, run_id: str, start: Position, stream: Stream, code: int
) -> RunOutcome:
    """`code` is the client's. One that a signal ended is given as a shell would give it."""
    outcome = RunOutcome(failure=128 - code if code < 0 else code or int(stream.failed))
    try:
        _read_ledger(outcome, project, run_id, start, stream)
        outcome.warnings += map(str, last_checkpoint(project))
    except (LedgerError, OSError) as error:  # The run has happened, so this is no exit 2.
        outcome.verdict, outcome.why = UNPROVEN, str(error)
        outcome.calls, outcome.refusals = len(stream.calls), Counter(stream.refusals.values())
    return outcome


def _read_ledger(
    outcome: RunOutcome, project: Project, run_id: str, start: Position, stream: Stream
) -> None:
    for (session, agent), entries in _sessions(project, run_id, start, stream).items():
        if not any(entry["kind"] == "session-end" for entry in entries):
            conclude(project, agent, {"session_id": session})  # It was killed.
    sessions = _sessions(project, run_id, start, stream)

    recorded = [call for entries in sessions.values() for call in calls(entries)]
    known = {str(call.entry.get("tool_use_id")) for call in recorded}
    refusers = [
        str(call.by)
        for call in recorded
        # A call whose `ran` was lost looks refused by nobody in particular.
        if call.outcome == "refused"
        and not (call.by == "unknown" and call.entry.get("tool_use_id") in stream.ran)
    ]
    refused = {str(call.entry.get("tool_use_id")) for call in recorded if call.outcome == "refused"}
    refusers += [by for call, by in stream.refusals.items() if call not in refused]
    outcome.refusals = Counter(refusers)
    outcome.calls = len(recorded) + len({*stream.calls, *stream.refusals} - known)

    verdicts = [
        History([e for e in entries if e["kind"] != "session-end"], *who).standing() or {}
        for who, entries in sessions.items()
    ]
    if worst := min(verdicts, key=_rank, default=None):
        outcome.verdict, outcome.why = worst["verdict"], worst["why"]
        # After /clear a run has several sessions, and each has a baseline of its own.
        outcome.changed = _added([each.get("changed") for each in verdicts])
    if outcome.failure and outcome.verdict == PASSED:
        outcome.verdict, outcome.why = UNPROVEN, "Claude Code failed after the gate's last pass"

    if broken := damage(project.state, start):
        outcome.verdict, outcome.why = FAILED, broken
    judged = {str(c.entry.get("tool_use_id")) for c in recorded if c.entry["kind"] == "call"}
    # An entry that a damaged ledger lacks shows nothing.
    if not sessions and (stream.began or not outcome.failure):
        outcome.unguarded = "no hook recorded anything; see `hedgerow doctor`"
    elif not broken and (unjudged := stream.ran - judged):
        outcome.unguarded = f"{counted(len(unjudged), 'call')} ran that it never saw"
    if outcome.unguarded and outcome.verdict == PASSED:
        outcome.verdict, outcome.why = UNPROVEN, "not every call was judged"


def _sessions(
    project: Project, run_id: str, start: Position, stream: Stream
) -> dict[tuple[str | None, str | None], list[Entry]]:
    """The run's entries, by session and agent. A client that the agent starts inherits the id."""
    sessions: dict[tuple[str | None, str | None], list[Entry]] = {}
    for entry in entries_after(project.state, start):
        if isinstance(entry.get("session"), str) and "kind" in entry:
            sessions.setdefault((entry["session"], entry.get("agent")), []).append(entry)
    named = {who: entries for who, entries in sessions.items() if who[0] in stream.sessions}
    with_id = {
        who: entries
        for who, entries in sessions.items()
        if any(entry.get("run_id") == run_id for entry in entries)
    }
    return {who: named[who] for who in named if who in with_id} or named or with_id


def _rank(verdict: Entry) -> int:
    return _WORST_FIRST.index(verdict.get("verdict", UNPROVEN))


def _added(changes: list[Any]) -> dict[str, Any] | None:
    if None in changes:
        return None
    totals = {key: sum(each[key] for each in changes) for key in ("files", "commits")}
    paths = list(dict.fromkeys(path for each in changes for path in each["paths"]))
    return (
        {key: value for each in changes for key, value in each.items()} | totals | {"paths": paths}
    )
