"""`hedgerow replay`."""

import dataclasses

import typer

from .console import say, say_json
from .options import AsJson
from .refusals import Agents, Paths, Scope, Since, Until


def replay(
    paths: Paths = None,
    since: Since = None,
    until: Until = None,
    agents: Agents = None,
    scope: Scope = None,
    as_json: AsJson = False,
) -> None:
    """List the recorded calls that the edited scope would answer differently. Exit 1 if any.

    Nothing is run, recorded or accepted.

    Examples:

    hedgerow replay --since 7d

    hedgerow replay --scope draft.json runs/
    """
    from ..refusals import replay as replaying
    from ..refusals.count import Selection

    found = replaying.replay(Selection(paths or (), scope, since, until, agents or ()))
    if as_json:
        say_json(dataclasses.asdict(found))
    else:
        say("\n".join(replaying.lines(found)))
    raise typer.Exit(bool(found.changes))


def mount(app: typer.Typer) -> None:
    app.command()(replay)
