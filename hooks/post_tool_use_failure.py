"""PostToolUseFailure: record that a call was let through and failed."""

from __future__ import annotations

from ..clients.claude.outcomes import record_failure
from .event import Event


def handle(event: Event) -> None:
    record_failure(event.project.state, event.read(), event.agent)
