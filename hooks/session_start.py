"""SessionStart: record that a run began, or went on after compaction."""

from __future__ import annotations

from ..ledger.append import append
from ..ledger.entries import session_fields
from .event import Event


def handle(event: Event) -> None:
    fields = session_fields(event.read(), event.agent, "source")
    append(event.project.state, "session-start", fields)
