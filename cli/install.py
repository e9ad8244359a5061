"""`hedgerow install` and `hedgerow uninstall`."""

import os

import typer

from ..install import setup
from ..policy.project import SCOPE_FILE, SETTINGS_FILE, Project
from .console import say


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


def uninstall() -> None:
    """Take hedgerow's entries out of the project's settings. The scope and the ledger stay."""
    project = Project.around(os.getcwd(), os.environ) or Project(os.getcwd(), os.environ)
    if setup.uninstall(project):
        say(f"Removed hedgerow from {SETTINGS_FILE}. The ledger stays in {project.state}")
    else:
        say(f"hedgerow is not in {SETTINGS_FILE}; nothing was changed.")


def mount(app: typer.Typer) -> None:
    app.command()(install)
    app.command()(uninstall)
