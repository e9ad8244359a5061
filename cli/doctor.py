"""`hedgerow doctor`."""

import os
from typing import Annotated

import typer

from . import options as given
from .console import printable, say, say_json


def doctor(
    claude_args: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- FLAGS]", help="The flags that the agent's claude is given."),
    ] = None,
    agent: given.Agent = None,
    as_json: given.AsJson = False,
    settings: given.Settings = None,
    mode: given.Mode = None,
    allowed: given.Allowed = None,
    disallowed: given.Disallowed = None,
    folders: given.Folders = None,
    sources: given.Sources = None,
) -> None:
    """Check that Claude Code, started here, is really guarded. Exit 1 if that is off or broken.

    Examples: hedgerow doctor; hedgerow doctor --agent ads-desk --settings desk.json -- --restricted
    """
    from ..common import findings
    from ..install.doctor.doctor import examine

    environ = {**os.environ, **({"HEDGEROW_AGENT": agent} if agent else {})}
    args = given.claude_args(settings, mode, allowed, disallowed, folders, sources)
    project, found = examine(os.getcwd(), environ, [*args, *(claude_args or ())])
    report = findings.report(project.root, found)
    if as_json:
        say_json(report)
    else:
        say("\n".join(map(printable, findings.table(found))))
    raise typer.Exit(0 if report["ok"] else 1)


def mount(app: typer.Typer) -> None:
    app.command()(doctor)
