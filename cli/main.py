"""The `hedgerow` command."""

import difflib
import os
from importlib.metadata import version
from typing import Annotated

import typer

from ..install import demo as demonstration
from ..install import setup
from ..install.accept import accept as accept_scope
from ..policy.project import SCOPE_FILE, SETTINGS_FILE, Project
from ..policy.schema import json_schema
from . import ledger
from .check import check
from .console import current_project, run, say, say_json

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


@app.command()
def install() -> None:
    """Guard the project in this folder: write a scope if it has none, accept it, wire the hooks."""
    project = Project(os.getcwd(), os.environ)
    done = setup.install(project)
    say(f"project   {project.root}")
    say(
        f"scope     {SCOPE_FILE}: {'a starter was written and' if done.wrote_scope else 'is'} accepted"
    )
    say(f"hooks     {SETTINGS_FILE}: {'entries added' if done.wired else 'already wired'}")
    say(f"state     {project.state}")
    say("proof     the hook refused a write to the scope, and passed a harmless call")
    for warning in done.warnings:
        say(f"warning   {warning}.")
    say(
        f"\nCommit {SCOPE_FILE} and {SETTINGS_FILE}. After editing the scope, run `hedgerow accept`."
    )


@app.command()
def uninstall() -> None:
    """Take hedgerow's entries out of the project's settings. The scope and the ledger stay."""
    project = Project.around(os.getcwd(), os.environ) or Project(os.getcwd(), os.environ)
    if setup.uninstall(project):
        say(f"Removed hedgerow from {SETTINGS_FILE}. The ledger stays in {project.state}")
    else:
        say(f"hedgerow is not in {SETTINGS_FILE}; nothing was changed.")


@app.command()
def accept() -> None:
    """Validate .claude/scope.json and put it in force. Until then, only its tightenings apply."""
    project = current_project()
    done = accept_scope(project)
    if done.before is not None:
        lines = (text.splitlines() for text in (done.before, done.after))
        for line in difflib.unified_diff(*lines, "accepted before", SCOPE_FILE, n=1, lineterm=""):
            say(line.expandtabs())
    say(f"Accepted {project.scope_file} (policy {done.fingerprint[:12]}).")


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


app.add_typer(ledger.app, name="ledger")


def main() -> None:
    run(app)
