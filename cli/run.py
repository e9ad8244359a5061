"""`hedgerow run`."""

import os
from contextlib import suppress
from typing import Annotated

import typer

from .console import printable


def run_claude(
    command: Annotated[
        list[str] | None, typer.Argument(metavar="-- claude -p ...", help="The command to run.")
    ] = None,
    agent: Annotated[
        str | None, typer.Option(envvar="HEDGEROW_AGENT", help="Whose scope, and whose run.")
    ] = None,
    max_refusals: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Exit 4 after more than N refusals.")
    ] = None,
) -> None:
    """Run Claude Code headless, for cron and CI, with an exit code that tells the truth.

    Exit codes, the first that applies: 2 could not start; 5 the guard was not running; Claude Code's own failure; 3 the gate did not pass; 4 more than N refusals; else 0.

    Examples:

    hedgerow run -- claude -p "Fix the failing test"

    hedgerow run --agent ads-desk --max-refusals 2 -- claude -p --output-format json < prompt.md
    """  # noqa: E501
    from ..session.run.run import run

    raise typer.Exit(run(command or [], agent, max_refusals, os.environ, _tell))


def _tell(line: str) -> None:
    with suppress(OSError):  # The exit code matters more than a line that nobody reads.
        os.write(2, f"hedgerow: {printable(line)}\n".encode())


def mount(app: typer.Typer) -> None:
    app.command("run", context_settings={"allow_interspersed_args": False})(run_claude)
