"""`hedgerow sandbox`."""

import dataclasses
import os
import sys
from enum import Enum
from typing import Annotated

import typer

from .console import current_project, printable, say, say_json
from .options import Agent


class Target(str, Enum):
    claude = "claude"
    runtime = "runtime"


def sandbox(
    target: Annotated[
        Target | None, typer.Option("--for", help="Print only this one's settings, ready to save.")
    ] = None,
    agent: Agent = None,
    domains: Annotated[
        list[str] | None,
        typer.Option("--allow-domain", metavar="HOST", help="Open the network to it. Repeatable."),
    ] = None,
    added: Annotated[
        list[str] | None,
        typer.Option("--add-dir", metavar="DIR", help="As claude will be given it. Repeatable."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print both and the gaps.")] = False,
) -> None:
    """Print the scope as settings for Claude Code's sandbox and for sandbox-runtime.

    A sandbox also stops what a script does. Each rule that it cannot express is listed.
    `hedgerow run --sandbox` turns it on in one step.

    Examples: hedgerow sandbox; hedgerow sandbox --for runtime > ~/srt.json
    """
    from ..install.sandbox.export import export

    claude_args = [f"--add-dir={os.path.abspath(folder)}" for folder in added or ()]
    made = export(current_project(), agent, domains or (), claude_args)
    lines = (f"  {printable(gap.rule)}: {gap.why}" for gap in made.not_expressed)
    gaps = "\n".join(["Not expressed:", *lines])
    if target:
        say_json(made.claude_code if target == Target.claude else made.runtime)
        print(gaps, file=sys.stderr)
    elif as_json:
        say_json(dataclasses.asdict(made))
    else:
        say("For Claude Code (--for claude), as `claude --settings FILE`:")
        say_json(made.claude_code)
        say("\nFor @anthropic-ai/sandbox-runtime (--for runtime), as `srt --settings FILE`:")
        say_json(made.runtime)
        say(f"\n{gaps}")


def mount(app: typer.Typer) -> None:
    app.command()(sandbox)
