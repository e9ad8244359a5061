"""PostToolBatch: record the calls that never ran, and who refused them."""

from __future__ import annotations

from ..clients.claude.outcomes import record_batch
from .event import Event


def handle(event: Event) -> None:
    record_batch(event.project.state, event.read(), event.agent)
