"""`hedgerow check`."""

import dataclasses
import os
import sys
from typing import Annotated

import typer

from ..policy.decision import DENY, OBSERVE, SILENT
from ..policy.tools import call_from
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
    agent: Annotated[str | None, typer.Option(envvar="HEDGEROW_AGENT", help="Whose scope.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Explain the guard's answer to a call, without running or recording it. Exit 1 if refused.

    Examples: hedgerow check 'cd .. && ls'; hedgerow check --tool Write vendor/x.py
    """
    from ..policy.explain import explain  # pydantic is slow to load, and `ledger` does not need it.

    text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if command == "-" else command
    found = explain(current_project(), agent, call_from(tool, text, os.getcwd()))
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
        if not found.accepted:
            say("This scope is not the accepted one. `hedgerow accept` puts it in force.")
    raise typer.Exit(found.answer != SILENT)
