"""`hedgerow lint`."""

import dataclasses
import os
from typing import TYPE_CHECKING, Annotated

import typer

from . import list_options as given
from .console import fail, printable, say, say_json

if TYPE_CHECKING:
    from ..refusals.lint import Report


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
    from ..refusals import lint_files
    from ..refusals.lint import Linter

    project = lint_files.project_at(os.getcwd(), os.environ)
    policy = lint_files.policy_of(project, agent)
    args = given.claude_args(settings, mode, allowed, disallowed, folders, sources)
    permissions = given.checked_list(project, args)
    linter, errors = Linter(policy, permissions), list[str]()
    for file in lint_files.files_to_read(paths or [], project):
        try:
            linter.read(file, lint_files.text_of(file))
        except lint_files.LintError as error:
            errors.append(str(error))
    report = linter.report
    if as_json:
        about = {"scope": policy is not None, "mode": permissions.mode, "errors": errors}
        say_json(dataclasses.asdict(report) | about)
    elif report.files:
        _print(report)
    if report.files and policy is None:
        given.note("there is no scope, so closed folders cannot be told apart.")
    by_list = any("list" in finding.by for finding in report.findings)
    if by_list and not (permissions.allow or permissions.untrusted):
        given.note("no allow rule was found. If `claude` is given --settings, give it here too.")
    if errors:
        fail("\n".join(errors))
    raise typer.Exit(bool(report.findings))


def _print(report: "Report") -> None:
    from ..ledger.findings import counted

    for each in report.findings:
        first, more, _ = each.command.partition("\n")
        shown = first[:200] + " …" * bool(more or first[200:])
        say(printable(f"{each.file}:{each.line}: {each.cause}: {shown}"))
        say(printable(f"  refused by the {each.by[0]}: {each.why}"))
        say(printable(f"  instead: {each.door}"))
    say(
        f"{len(report.findings)} of {counted(report.commands, 'command')}"
        f" in {counted(report.files, 'file')} would be refused."
        + f" Skipped, as the text says not to run them: {report.skipped}." * bool(report.skipped)
        + f" Not settled by the list: {report.unsure}." * bool(report.unsure)
    )


def mount(app: typer.Typer) -> None:
    app.command()(lint)
