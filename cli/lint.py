"""`hedgerow lint`."""

import dataclasses
import os
from typing import Annotated

import typer

from . import options as given
from .console import fail, say, say_json


def lint(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE]...",
            help="Files, folders or - for stdin. Default: CLAUDE.md and its kin.",
        ),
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
    """Find commands in instructions that the scope or Claude Code's list refuses. Exit 1 if any.

    Examples: hedgerow lint; hedgerow lint NOTES.md prompt.txt --agent ads-desk --settings desk.json
    """
    from ..refusals.lint import files
    from ..refusals.lint.lint import Linter, lines
    from ..refusals.rejudge import project_at

    project = project_at(os.getcwd(), os.environ)
    policy = files.policy_of(project, agent)
    args = given.claude_args(settings, mode, allowed, disallowed, folders, sources)
    permissions = given.checked_list(project, args)
    linter, errors = Linter(policy, permissions), list[str]()
    for file in files.files_to_read(paths or [], project):
        try:
            linter.read(file, files.text_of(file))
        except files.LintError as error:
            errors.append(str(error))
    report = linter.report
    if as_json:
        about = {"scope": policy is not None, "mode": permissions.mode, "errors": errors}
        say_json(dataclasses.asdict(report) | about)
    elif report.files:
        say("\n".join(lines(report)))
    if report.files and policy is None:
        given.note("there is no scope, so closed folders cannot be told apart.")
    by_list = any("list" in finding.by for finding in report.findings)
    if by_list and not (permissions.allow or permissions.untrusted):
        given.note("no allow rule was found. If `claude` is given --settings, give it here too.")
    if errors:
        fail("\n".join(errors))
    raise typer.Exit(bool(report.findings))


def mount(app: typer.Typer) -> None:
    app.command()(lint)
