"""`hedgerow doctor`."""

import dataclasses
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
    from ..install.doctor import examine
    from ..install.findings import ERROR, OK, summary

    environ = {**os.environ, **({"HEDGEROW_AGENT": agent} if agent else {})}
    project, found = examine(os.getcwd(), environ, claude_args or ())
    broken = any(each.level == ERROR for each in found)
    if as_json:
        findings = [dataclasses.asdict(each) for each in found if each.level != OK]
        sound = {each.check: each.message for each in found if each.level == OK}
        say_json({"project": project.root, "ok": not broken, "findings": findings, "sound": sound})
    else:
        width = max(len(each.check) for each in found)
        for each in found:
            say(f"{each.level:<7}  {each.check:<{width}}  {printable(each.message)}")
            if each.mend:
                say(f"{'':<7}  {'':<{width}}  {printable(each.mend)}")
        say(f"\n{summary(found)}")
    raise typer.Exit(broken)


def mount(app: typer.Typer) -> None:
    app.command()(doctor)
