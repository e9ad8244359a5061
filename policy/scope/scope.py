"""One agent's scope, ready to judge with: the compiled entries as rules about real places."""

from __future__ import annotations

from ..fs.disk import LINK
from ..fs.paths import expand_home, within
from . import builtin
from .path_rule import Rule, split_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from ..project import Project


class Scope:
    __slots__ = (
        "_libraries",
        "_own",
        "_trees",
        "closed",
        "digest",
        "homes",
        "observing",
        "project",
        "read",
        "read_only",
        "refuse",
        "strict",
        "write",
    )

    def __init__(self, project: Project, compiled: Mapping[str, Any], agent: str) -> None:
        """`compiled` is what `compile_scope` made; `agent` is a key of its `scopes`."""
        effective = compiled["scopes"][agent]
        self.project = project
        self.digest: str = effective["digest"]
        self.observing: bool = effective["mode"] == "observe"
        self.strict: bool = effective["unresolved"] == "deny"
        self.refuse: list[dict[str, Any]] = effective["refuse"]
        self.homes: list[str] = [*compiled["homes"], project.disk.real(project.home)]
        self._libraries: list[str] = compiled["libraries"]
        self._trees = project.trees()
        self._own: Rule | None = None
        self.write = [self._rule(entry, False) for entry in effective["write"]]
        self.read = [self._rule(entry, False) for entry in effective["read"]]
        self.read_only = [self._rule(entry, True) for entry in effective["read_only"]]
        self.closed = [self._rule(entry, True) for entry in effective["closed"]]
        self.closed += builtin.PROCESS_SECRETS

    @property
    def own(self) -> Rule:
        """Made on demand, as a read inside the scope does not depend on it."""
        if self._own is None:
            self._own = builtin.own_rule(self.project, self._trees, self._libraries)
        return self._own

    def guard_only(self) -> Scope:
        """This scope with every wall down but the one around the guard's own files."""
        from copy import copy

        scope = copy(self)
        scope.closed, scope.read_only, scope.refuse = [], [], []
        scope.write = [Rule("observe", ["/"])]
        return scope

    def _rule(self, entry: Mapping[str, Any], is_wall: bool) -> Rule:
        """An opening stays where its path led when it was accepted, or the agent could widen it
        by swapping the folder for a link. A wall also stands where its path leads now."""
        project = self.project
        base, pattern = split_pattern(entry["path"])
        bases: list[str] = [entry["real"]]
        if is_wall:
            base = expand_home(base, project.home)
            now = project.disk.real(base, project.root, follow=False)
            bases.append(now)
            try:
                if project.disk.node(now).kind == LINK:
                    bases.append(project.disk.real(now))
            except OSError:
                pass  # What we cannot look into, the call cannot reach.
        bases += [
            tree + base[len(project.root) :]
            for tree in self._trees[1:]
            for base in bases
            if within(base, project.root)
        ]
        return Rule(
            entry["name"],
            list(dict.fromkeys(bases)),
            pattern,
            text=entry["path"],
            instead=entry.get("instead"),
            cause=entry.get("cause"),
            run=entry.get("run", False),
        )
