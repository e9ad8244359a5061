"""Stop: the gate. If this dies in any way, the wrapper runs `crash` with the same input."""

from __future__ import annotations

import signal

from ..install.entries import TIMEOUTS
from ..session.gate import judge
from .event import Event
from .reply import reply


def handle(event: Event, name: str = "Stop") -> None:
    signal.alarm(TIMEOUTS[name] - 30)  # Before Claude Code would end us with nothing recorded.
    payload = event.read() | {"hook_event_name": name}
    event.project.make_state()
    reply(judge(event.project, event.agent, payload))
