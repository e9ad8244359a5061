"""`hedgerow install` and `hedgerow uninstall`."""

import difflib
import os

import typer

from ..install import setup
from ..install.accept import accept as accept_scope
from ..policy.project import SCOPE_FILE, SETTINGS_FILE, Project
from .console import current_project, say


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


def accept() -> None:
    """Validate .claude/scope.json and put it in force. Until then, only its tightenings apply."""
    project = current_project()
    done = accept_scope(project)
    if done.before is not None:
        lines = (text.splitlines() for text in (done.before, done.after))
        for line in difflib.unified_diff(*lines, "accepted before", SCOPE_FILE, n=1, lineterm=""):
            say(line.expandtabs())
    say(f"Accepted {project.scope_file} (policy {done.fingerprint[:12]}).")


def mount(app: typer.Typer) -> None:
    app.command()(install)
    app.command()(uninstall)
    app.command()(accept)
