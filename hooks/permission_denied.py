"""PermissionDenied: record a refusal by auto mode's classifier."""

from __future__ import annotations

from ..clients.claude.outcomes import record_denied
from .event import Event


def handle(event: Event) -> None:
    record_denied(event.project.state, event.read(), event.agent)
