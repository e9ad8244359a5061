"""ConfigChange: keep a change out of the session if it would switch our hooks off."""

from __future__ import annotations

import os

from ..session.config_change import objection
from .event import EXIT_DENY, EXIT_SILENT, Event


def config_changed(event: Event) -> int:
    reason = objection(event.project, event.agent, event.read())
    if reason is None:
        return EXIT_SILENT
    os.write(3, reason.encode("utf-8", "replace"))
    return EXIT_DENY
