"""The `hedgerow` command."""

import os
from importlib.metadata import version
from typing import Annotated

import typer

from ..install import demo as demonstration
from ..policy.schema import json_schema
from . import ledger
from .check import check
from .console import run, say, say_json

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        say(f"hedgerow {version('hedgerow')}")
        raise typer.Exit


@app.callback()
def hedgerow(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Walls for an unattended Claude Code agent, and a record of what it tried."""


app.command()(check)


@app.command()
def schema() -> None:
    """Print the JSON Schema of .claude/scope.json."""
    say_json(json_schema())


@app.command()
def demo() -> None:
    """Guard a throwaway site, fire the real hooks at it, and show the refusals and the ledger."""
    for line in demonstration.story():
        say(line)


for _name in ("install", "doctor", "brief", "run", "refusals", "lint", "replay", "sandbox"):
    if os.path.exists(os.path.join(os.path.dirname(__file__), f"{_name}.py")):
        __import__(f"{__package__}.{_name}", fromlist=["mount"]).mount(app)
app.add_typer(ledger.app, name="ledger")


def main() -> None:
    run(app)
