"""SubagentStart: brief a subagent, which does not see what its parent was told."""

from __future__ import annotations

from ..clients.claude.parent_process import client_args
from ..policy.errors import ScopeError
from .event import Event
from .reply import reply


def handle(event: Event) -> None:
    event.read()
    brief(event, "SubagentStart")


def brief(event: Event, name: str) -> None:
    from ..session.briefing.briefing import briefing

    arguments = client_args(event.environ)
    try:
        text = briefing(event.project, event.agent, arguments, subagent=name == "SubagentStart")
    except ScopeError as error:
        text = f"hedgerow refuses every tool call in this session: {error}"
    reply({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}})
