"""The options by which `brief`, `check` and `lint` are told how `claude` is started."""

import os
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..clients.claude.permissions.modes import MODES
from ..policy.project import Project
from .console import fail, printable

if TYPE_CHECKING:
    from ..clients.claude.permissions.load import Permissions


def _option(*names: str, metavar: str, help: str) -> Any:
    panel = "As you pass them to claude"
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel=panel)


Agent = Annotated[str | None, typer.Option(envvar="HEDGEROW_AGENT", help="Whose scope.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Settings = Annotated[str | None, _option("--settings", metavar="FILE", help="A file, or JSON.")]
Mode = Annotated[str | None, _option("--permission-mode", metavar="MODE", help=", ".join(MODES))]
Allowed = Annotated[
    list[str] | None, _option("--allowedTools", "--allowed-tools", metavar="RULES", help="Allow.")
]
Disallowed = Annotated[
    list[str] | None,
    _option("--disallowedTools", "--disallowed-tools", metavar="RULES", help="Deny."),
]
Folders = Annotated[list[str] | None, _option("--add-dir", metavar="DIR", help="Work here too.")]
Sources = Annotated[
    str | None, _option("--setting-sources", metavar="NAMES", help="Of user,project,local.")
]


def claude_args(
    settings: str | None,
    mode: str | None,
    allowed: list[str] | None,
    disallowed: list[str] | None,
    folders: list[str] | None,
    sources: str | None,
) -> list[str]:
    """Paths are made absolute, as we may be in a subfolder of the one where `claude` starts."""
    if mode not in (None, "manual", *MODES):
        fail(f"--permission-mode {mode} is not a mode. Use one of: {', '.join(MODES)}.")
    if {name.strip() for name in (sources or "").split(",")} - {"", "user", "project", "local"}:
        fail(f"--setting-sources {sources}: name only user, project and local, with commas.")
    if settings and not settings.lstrip().startswith("{"):
        settings = _absolute(settings)
    given = [
        ("--settings", settings),
        ("--permission-mode", mode),
        ("--setting-sources", sources),
        *(("--allowedTools", rules) for rules in allowed or []),
        *(("--disallowedTools", rules) for rules in disallowed or []),
        *(("--add-dir", _absolute(folder)) for folder in folders or []),
    ]
    return [f"{name}={value}" for name, value in given if value is not None]


def checked_list(project: Project, args: list[str]) -> "Permissions":
    """The list, with a word on stderr about each part that Claude Code would silently drop."""
    from ..clients.claude.permissions.load import load_given

    permissions = load_given(project, args)
    for problem in permissions.problems:
        note(f"{problem} Claude Code ignores the whole file.")
    for rule in (*permissions.allow, *permissions.deny, *permissions.ask):
        if rule.is_malformed:
            note(f'{rule.source}: "{rule}" matches nothing. Write a rule as in "Bash(make *)".')
    if permissions.untrusted:
        note(
            f"Claude Code ignores the allow rules in {permissions.untrusted[0].source} until the"
            " folder is trusted. Run `claude` there once, or pass the file with --settings."
        )
    return permissions


def note(text: str) -> None:
    print(printable(f"note: {text}"), file=sys.stderr)


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
