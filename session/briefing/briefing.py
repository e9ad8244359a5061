"""What an agent is told at the start of a run: where its walls are, and the door in each.

It is written as statements of fact. A model may take orders that arrive from a hook for an attack.
"""

import os
from collections.abc import Iterator, Sequence

from ...clients.claude.permissions.load import load_permissions
from ...policy import accepted
from ...policy.project import Project
from ...policy.scope.path_rule import Rule
from ...policy.scope.scope import Scope
from ..gate.rules import stop_rules
from .permissions import about_list
from .recent_refusals import about_refusals
from .text import Statement, place, render


def briefing(
    project: Project, agent: str | None, claude_args: Sequence[str] = (), *, subagent: bool = False
) -> str:
    """Raises ScopeError if the scope is missing, invalid or not accepted."""
    policy, permissions = accepted.load(project, agent), load_permissions(project, claude_args)
    whom = f" for the agent {agent[:80]}" if agent else ""
    return render(
        [
            Statement(f"hedgerow briefing{whom}. A refused call wastes a turn."),
            *_about_openings(policy, permissions.folder),
            *_about_walls(policy.scopes),
            *about_list(permissions, policy.scopes[0]),
            *_about_checks(project, agent, subagent),
            about_refusals(policy, permissions, agent),
        ]
    )


def _about_openings(policy: accepted.Policy, folder: str) -> Iterator[Statement]:
    scope = policy.scopes[0]
    yield Statement(f"The project is {folder} (scope: {policy.files[scope]}).")
    if all(each.observing for each in policy.scopes):
        yield Statement("The scope is being observed: a call that breaks it is recorded, and runs.")
    if scope.write:
        yield Statement("You may read and write in:", _with_doors(scope.write))
    else:
        yield Statement("You may write nowhere.")
    # A long list names the folders of many toolchains, most of which this machine lacks.
    read = [rule for rule in scope.read if len(scope.read) < 10 or os.path.exists(rule.bases[0])]
    yield Statement("You may only read:", [*_with_doors(read), "system folders"])
    for edited in policy.scopes[1:]:
        yield Statement("An edit of the scope awaits acceptance. A call must pass both versions.")
        for verb, old, new in (
            ("write", scope.write, edited.write),
            ("read", scope.read, edited.read),
        ):
            if _with_doors(new) != _with_doors(old):
                yield Statement(f"The edit has `{verb}` as:", _with_doors(new) or ["nothing"])
    yield Statement("All else is out of scope.")


def _about_walls(scopes: list[Scope]) -> Iterator[Statement]:
    read_only = _with_doors([rule for scope in scopes for rule in scope.read_only])
    yield Statement("Never to be changed:", [*read_only, "the scope and Claude Code's settings"])
    closed = [rule for scope in scopes for rule in scope.closed if rule.name != "process"]
    yield Statement(
        "Closed, even to reading, listing and `cd`:",
        _by_door([(place(rule), _door(rule)) for rule in closed]),
        one_a_line=True,
    )
    refused = [
        (f"`{entry['command']}`" if "command" in entry else entry["tool"], entry.get("instead"))
        for scope in scopes
        for entry in scope.refuse
    ]
    yield Statement("Refused by the scope:", _by_door(refused), one_a_line=True)
    if any(scope.strict for scope in scopes):
        yield Statement("A path that depends on a command's output or the like is refused too.")


def _about_checks(project: Project, agent: str | None, subagent: bool) -> Iterator[Statement]:
    stop = stop_rules(project, agent)
    checks = [
        f"{check['name']} (`{check['run']}`{', even with no change' * check.get('always', False)})"
        for check in stop["checks"]
        if check.get("subagents") or not subagent
    ]
    yield Statement("After any change, these must pass before you finish:", checks)
    if stop.get("explain_refusals") and not subagent:
        yield Statement("If a call is refused, your last message must say what that left undone.")


def _door(rule: Rule) -> str:
    return " ".join(filter(None, [rule.instead, "It may be run, by its path." * rule.run]))


def _with_doors(rules: list[Rule]) -> list[str]:
    return [f"{place(rule)} ({rule.instead})" if rule.instead else place(rule) for rule in rules]


def _by_door(walls: Sequence[tuple[str, str | None]]) -> list[str]:
    """Walls that share a door share a line, a few at a time. Those with none come last."""
    doors: dict[str, dict[str, None]] = {}
    for wall, door in sorted(walls, key=lambda each: not each[1]):
        doors.setdefault(door or "", {})[wall] = None
    return [
        ", ".join(names[start : start + 8]) + (f". Instead: {door}" if door else "")
        for door, names in ((door, list(names)) for door, names in doors.items())
        for start in range(0, len(names), 8)
    ]
