"""Each call with what became of it: `call` entries joined to their `outcome` entries."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .read import Entry


@dataclass(frozen=True)
class RecordedCall:
    entry: Entry  # its `call` entry, or its `outcome` entry if the guard never saw it
    outcome: str  # ran, failed, refused or unknown
    by: str | None  # if refused: guard, hook, list, rule, classifier, person or unknown
    reason: str | None
    run: int | None  # the `seq` of the session-start entry of its `claude` process

    def as_entry(self) -> Entry:
        joined = {"outcome": self.outcome, "by": self.by, "reason": self.reason, "run": self.run}
        return self.entry | joined


def calls(entries: Iterable[Entry]) -> Iterator[RecordedCall]:
    """Yield each call once, as soon as its outcome is known. Pass `read.entries(state)`.

    A call that has none by the end of its run, or of the entries, comes out as unknown.
    """
    runs: dict[str, int] = {}
    waiting: dict[str, dict[str, Entry]] = {}

    def abandon(session: str) -> list[RecordedCall]:
        left = waiting.pop(session, {}).values()
        return [RecordedCall(entry, "unknown", None, None, runs.get(session)) for entry in left]

    for entry in entries:
        kind, session = entry.get("kind"), str(entry.get("session"))
        call_id, run = str(entry.get("tool_use_id") or entry["seq"]), runs.get(session)
        if kind == "call" and entry.get("answer") == "deny":
            yield RecordedCall(entry, "refused", "guard", entry.get("cause"), run)
        elif kind == "call":
            if earlier := waiting.setdefault(session, {}).get(call_id):
                yield RecordedCall(earlier, "unknown", None, None, run)
            waiting[session][call_id] = entry
        elif kind == "outcome":
            call = waiting.get(session, {}).pop(call_id, entry)
            yield RecordedCall(
                call, str(entry.get("outcome")), entry.get("by"), entry.get("reason"), run
            )
        elif kind == "session-start" and entry.get("source") != "compact":
            yield from abandon(session)
            runs[session] = entry["seq"]
        elif kind == "session-end":
            yield from abandon(session)
            runs.pop(session, None)
    for session in list(waiting):
        yield from abandon(session)
