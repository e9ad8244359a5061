"""Stop: the gate. If this dies in any way, the wrapper runs `crash` with the same input."""

from __future__ import annotations

import signal

from ..session.gate.gate import GATE_SECONDS, judge
from .event import Event
from .reply import reply


def handle(event: Event, name: str = "Stop") -> None:
    signal.alarm(GATE_SECONDS)
    payload = event.read() | {"hook_event_name": name}
    event.project.make_state()
    reply(judge(event.project, event.agent, payload))
