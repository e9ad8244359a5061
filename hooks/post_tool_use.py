"""The events that follow a call. Each records what became of it."""

from __future__ import annotations

from ..clients.claude import outcomes
from .event import Event


def call_ran(event: Event) -> None:
    """PostToolUse: record that a call ran."""
    outcomes.record_ran(event.project.state, event.read(), event.agent)


def call_failed(event: Event) -> None:
    """PostToolUseFailure: record that a call was let through and failed."""
    outcomes.record_failure(event.project.state, event.read(), event.agent)


def call_denied(event: Event) -> None:
    """PermissionDenied: record a refusal by auto mode's classifier."""
    outcomes.record_denied(event.project.state, event.read(), event.agent)


def batch_ended(event: Event) -> None:
    """PostToolBatch: record the calls that never ran, and who refused them."""
    outcomes.record_batch(event.project.state, event.read(), event.agent)
