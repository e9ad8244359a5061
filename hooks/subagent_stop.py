"""SubagentStop: the gate, with only the checks that are marked for subagents."""

from __future__ import annotations

from . import stop
from .event import Event


def handle(event: Event) -> None:
    stop.handle(event, "SubagentStop")
