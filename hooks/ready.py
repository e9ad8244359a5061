"""No event of Claude Code's: says `ready` if the guard and the gate load, and records nothing."""

from __future__ import annotations

import os

from ..policy import accepted
from .event import Event


def handle(event: Event) -> None:
    for module in ("pre_tool_use", "session_start", "stop"):
        __import__(f"{__package__}.{module}")
    accepted.load(event.project, event.agent)
    os.write(3, b"ready")
