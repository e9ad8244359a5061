"""Two agents in one tree. The disk does not say who changed a file, but their scopes may."""

from collections.abc import Callable
from functools import cache

from ...policy import accepted
from ...policy.errors import ScopeError
from ...policy.scope.path_rule import first_covering
from ...policy.scope.scope import Scope
from ..context import CurrentRun

_ONLY_READ = ("Read", "Grep", "Glob", "WebFetch", "WebSearch")


def anothers(run: CurrentRun) -> Callable[[str], bool]:
    """A test for paths that this agent may not change, and another that was at work may."""
    others = {
        entry.get("agent")
        for entry in run.history.entries
        if entry.get("kind") == "call"
        and entry.get("answer") != "deny"
        and entry.get("tool") not in _ONLY_READ
        and entry.get("session") != run.session
    } - {run.agent}

    @cache
    def scope_of(agent: str | None) -> Scope | None:
        try:
            return accepted.load(run.project, agent).scopes[0]
        except ScopeError:
            return None

    def may_change(agent: str | None, path: str) -> bool:
        scope = scope_of(agent)
        if scope is None or first_covering([*scope.closed, *scope.read_only], path, False):
            return False
        return first_covering(scope.write, path, False) is not None

    return lambda path: any(may_change(a, path) for a in others) and not may_change(run.agent, path)
