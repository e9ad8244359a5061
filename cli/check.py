"""`hedgerow check`."""

import dataclasses
import os
import sys
from typing import Annotated

import typer

from ..policy.decision import DENY, OBSERVE, SILENT
from ..policy.tools.call import call_from
from . import options as given
from .console import current_project, printable, say, say_json

_ANSWERS = {
    DENY: "deny",
    OBSERVE: "observe: it would be refused in enforce mode, and is recorded",
    SILENT: "silent: no objection; Claude Code's own checks still apply",
}


def check(
    command: Annotated[
        str, typer.Argument(help="A shell command, or - for stdin. With --tool: a path, or JSON.")
    ],
    tool: Annotated[str, typer.Option(help="The tool that is called.")] = "Bash",
    agent: given.Agent = None,
    as_json: given.AsJson = False,
    settings: given.Settings = None,
    mode: given.Mode = None,
    allowed: given.Allowed = None,
    disallowed: given.Disallowed = None,
    folders: given.Folders = None,
    sources: given.Sources = None,
) -> None:
    """Explain the guard's answer to a call, without running or recording it. Exit 1 if refused.

    It also says what Claude Code's own list would do. That does not change the exit code.

    Examples: hedgerow check 'cd .. && ls'; hedgerow check --tool Write vendor/x.py
    """
    from ..clients.claude.explain import explain  # pydantic is slow to load.

    text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if command == "-" else command
    project = current_project()
    args = given.claude_args(settings, mode, allowed, disallowed, folders, sources)
    call = call_from(tool, text, os.getcwd())
    found = explain(project, agent, call, given.checked_list(project, args))
    if as_json:
        say_json(dataclasses.asdict(found))
    else:
        width = max((len(each.rule) for each in found.accesses), default=0)
        for each in found.accesses:
            kind = each.kind + "?" * each.guessed + " -r" * each.recursive
            mark = "refused" if each.refused else "ok"
            say(f"{mark:<7}  {kind:<9}  {each.rule:<{width}}  {printable(each.path)}")
        for text in found.unresolved:
            say(f"unresolved: {printable(text[:200])}")
        say(_ANSWERS[found.answer])
        if found.reason:
            say(found.reason)
        listed = found.claude_code
        say(printable(f"Claude Code's list ({found.mode} mode): {listed.verdict}; {listed.why}"))
        if listed.door and found.answer != DENY:
            say(printable(f"Instead: {listed.door}"))
        if not found.accepted:
            say("This scope is not the accepted one. `hedgerow accept` puts it in force.")
    raise typer.Exit(found.answer != SILENT)
