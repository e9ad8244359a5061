"""`hedgerow doctor`."""

import os
from typing import Annotated

import typer

from .console import printable, say, say_json


def doctor(
    claude_args: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- FLAGS]", help="The flags that the agent's claude is given."),
    ] = None,
    agent: Annotated[str | None, typer.Option(envvar="HEDGEROW_AGENT", help="Whose scope.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Check that Claude Code, started here, is really guarded. Exit 1 if that is off or broken.

    Examples: hedgerow doctor; hedgerow doctor --agent ads-desk -- --settings desk.json
    """
    from ..install import findings
    from ..install.doctor import examine

    environ = {**os.environ, **({"HEDGEROW_AGENT": agent} if agent else {})}
    project, found = examine(os.getcwd(), environ, claude_args or ())
    report = findings.report(project.root, found)
    if as_json:
        say_json(report)
    else:
        say("\n".join(map(printable, findings.table(found))))
    raise typer.Exit(0 if report["ok"] else 1)


def mount(app: typer.Typer) -> None:
    app.command()(doctor)
