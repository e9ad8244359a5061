"""PostToolUse: record that a call ran."""

from __future__ import annotations

from ..clients.claude.outcomes import record_ran
from .event import Event


def handle(event: Event) -> None:
    record_ran(event.project.state, event.read(), event.agent)
