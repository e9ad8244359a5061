"""SessionEnd: record that a run ended, and write a checkpoint."""

from __future__ import annotations

import signal

from ..ledger.append import append
from ..ledger.checkpoint import LONGEST_SECONDS, checkpoint
from ..ledger.entries import session_fields
from ..policy.accepted import ledger_options
from .event import Event


def handle(event: Event) -> None:
    project = event.project
    append(project.state, "session-end", session_fields(event.read(), event.agent, "reason"))
    # The usual deadline would end us before a slow anchor command could be recorded as failed.
    signal.alarm(LONGEST_SECONDS + 3)
    checkpoint(project.state, ledger_options(project), project.root)
