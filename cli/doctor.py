"""`hedgerow doctor`."""

import os
from typing import Annotated

import typer

from .console import printable, say, say_json
from .options import Agent, AsJson, ClaudeFlags, with_claude_flags


@with_claude_flags
def doctor(
    claude_args: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- FLAGS]", help="The flags that the agent's claude is given."),
    ] = None,
    agent: Agent = None,
    as_json: AsJson = False,
    *,
    flags: ClaudeFlags,
) -> None:
    """Check that Claude Code, started here, is really guarded. Exit 1 if that is off or broken.

    Examples: hedgerow doctor; hedgerow doctor --agent ads-desk --settings desk.json -- --restricted
    """
    from ..common import findings
    from ..install.doctor.doctor import examine

    environ = {**os.environ, **({"HEDGEROW_AGENT": agent} if agent else {})}
    args = flags.arguments()
    project, found = examine(os.getcwd(), environ, [*args, *(claude_args or ())])
    report = findings.report(project.root, found)
    if as_json:
        say_json(report)
    else:
        say("\n".join(map(printable, findings.table(found))))
    raise typer.Exit(0 if report["ok"] else 1)


def mount(app: typer.Typer) -> None:
    app.command()(doctor)
