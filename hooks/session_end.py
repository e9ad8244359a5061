"""SessionEnd: give the run a verdict if it has none, record its end, and write a checkpoint."""

from __future__ import annotations

import os
import signal

from ..ledger.append import append
from ..ledger.checkpoint import LONGEST_SECONDS, checkpoint
from ..ledger.entries import session_fields
from ..policy.accepted import ledger_options
from .event import Event

VERDICT_SECONDS = 25


def session_ended(event: Event) -> None:
    project, payload = event.project, event.read()
    signal.alarm(0)
    # In a process of its own, so that neither a crash nor a large tree can cost the checkpoint.
    if (child := os.fork()) == 0:
        signal.alarm(VERDICT_SECONDS)
        try:
            from ..session.lifecycle import conclude

            conclude(project, event.agent, payload)
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    # The usual deadline would end us before a slow anchor command could be recorded as failed.
    signal.alarm(LONGEST_SECONDS + 3)
    append(project.state, "session-end", session_fields(payload, event.agent, "reason"))
    checkpoint(project.state, ledger_options(project), project.root)
