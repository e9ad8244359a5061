"""`hedgerow brief`."""

from typing import Annotated

import typer

from . import options as given
from .console import current_project, say, say_json


def brief(
    agent: given.Agent = None,
    subagent: Annotated[bool, typer.Option("--subagent", help="What a subagent is told.")] = False,
    as_json: given.AsJson = False,
    settings: given.Settings = None,
    mode: given.Mode = None,
    allowed: given.Allowed = None,
    disallowed: given.Disallowed = None,
    folders: given.Folders = None,
    sources: given.Sources = None,
) -> None:
    """Print what the agent is told at the start of a run: its walls, and the door in each.

    Examples: hedgerow brief; hedgerow brief --agent ads-desk --settings desk.json
    """
    from ..session.briefing.briefing import briefing

    project = current_project()
    args = given.claude_args(settings, mode, allowed, disallowed, folders, sources)
    permissions = given.checked_list(project, args)
    text = briefing(project, agent, args, subagent=subagent)
    if as_json:
        say_json({"agent": agent, "mode": permissions.mode, "characters": len(text), "text": text})
    else:
        say(text)


def mount(app: typer.Typer) -> None:
    app.command()(brief)
