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
    from ..install.doctor import report
    from ..install.doctor.doctor import examine

    environ = dict(os.environ)
    if agent:
        environ["HEDGEROW_AGENT"] = agent
    args = flags.arguments()
    project, found = examine(os.getcwd(), environ, [*args, *(claude_args or ())])
    if as_json:
        say_json(report.as_json(project.root, found))
    else:
        say("\n".join(map(printable, report.as_table(found))))
    raise typer.Exit(0 if report.is_protected(found) else 1)


def mount(app: typer.Typer) -> None:
    app.command()(doctor)
