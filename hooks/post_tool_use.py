"""The events that follow a call. Each records what became of it."""

from __future__ import annotations

from ..clients.claude import outcomes
from ..policy.presence import is_sandboxed
from .event import Event, reply


def call_ran(event: Event) -> None:
    """PostToolUse: record that a call ran."""
    outcomes.record_ran(event.project.state, event.read(), event.agent)
    _explain_sandbox(event, "PostToolUse")  # A pipe or a later command can hide a failure.


def call_failed(event: Event) -> None:
    """PostToolUseFailure: record that a call was let through and failed."""
    outcomes.record_failure(event.project.state, event.read(), event.agent)
    _explain_sandbox(event, "PostToolUseFailure")


def call_denied(event: Event) -> None:
    """PermissionDenied: record a refusal by auto mode's classifier."""
    outcomes.record_denied(event.project.state, event.read(), event.agent)


def batch_ended(event: Event) -> None:
    """PostToolBatch: record the calls that never ran, and who refused them."""
    outcomes.record_batch(event.project.state, event.read(), event.agent)


def _explain_sandbox(event: Event, name: str) -> None:
    if is_sandboxed(event.environ) and event.payload.get("tool_name") == "Bash":
        from ..session.sandbox_output import may_show_refusal, output_in

        if may_show_refusal(output := output_in(event.payload)):
            from ..session.sandbox_refusals import explain

            if told := explain(event.project, event.agent, event.payload, output):
                reply({"hookSpecificOutput": {"hookEventName": name, "additionalContext": told}})
