"""SessionStart: record that a run began or went on, take its baseline, and brief the agent."""

from __future__ import annotations

import signal
from contextlib import suppress

from ..ledger.errors import LedgerError
from ..session.lifecycle import BEGIN_SECONDS, begin
from .event import Event
from .subagent_start import brief


def handle(event: Event) -> None:
    signal.alarm(BEGIN_SECONDS)
    payload = event.read()
    with suppress(LedgerError, OSError):  # The guard will name that fault at the first call.
        begin(event.project, event.agent, payload)
    brief(event, "SessionStart")
