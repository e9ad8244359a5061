"""Two agents in one tree. The disk does not say who changed a file, but their scopes may."""

from ...policy import accepted
from ...policy.errors import ScopeError
from ...policy.scope.path_rule import first_covering
from ...policy.scope.scope import Scope
from ..context import CurrentRun


def changed_by_others(run: CurrentRun, paths: set[str]) -> set[str]:
    """Return the paths that this agent may not change, and another that was at work may."""
    others = [_scope_of(run, agent) for agent in run.history.other_agents] if paths else []
    theirs = {path for path in paths if any(_may_change(scope, path) for scope in others)}
    if not theirs:
        return theirs
    own_scope = _scope_of(run, run.agent)
    return {path for path in theirs if not _may_change(own_scope, path)}


def _scope_of(run: CurrentRun, agent: str | None) -> Scope | None:
    try:
        return accepted.load(run.project, agent).scopes[0]
    except ScopeError:
        return None


def _may_change(scope: Scope | None, path: str) -> bool:
    if scope is None or first_covering([*scope.closed, *scope.read_only], path, False):
        return False
    return first_covering(scope.write, path, False) is not None
