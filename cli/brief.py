"""`hedgerow brief`."""

from typing import Annotated

import typer

from .console import current_project, say, say_json
from .options import Agent, AsJson, ClaudeFlags, checked_permissions, with_claude_flags


@with_claude_flags
def brief(
    agent: Agent = None,
    subagent: Annotated[bool, typer.Option("--subagent", help="What a subagent is told.")] = False,
    as_json: AsJson = False,
    *,
    flags: ClaudeFlags,
) -> None:
    """Print what the agent is told as a run starts: what is refused, and what to do instead.

    Examples: hedgerow brief; hedgerow brief --agent ads-desk --settings desk.json
    """
    from ..session.briefing.briefing import briefing

    project = current_project()
    args = flags.arguments()
    permissions = checked_permissions(project, args)
    text = briefing(project, agent, args, subagent=subagent)
    if as_json:
        say_json({"agent": agent, "mode": permissions.mode, "characters": len(text), "text": text})
    else:
        say(text)


def mount(app: typer.Typer) -> None:
    app.command()(brief)
