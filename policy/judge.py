"""Judge one access against one scope.

First match wins: closed; the guard's own files; read_only; write; read; built-ins; else outside.
The resolved path is judged, and `closed` also applies to each place visited on the way to it.
"""

from __future__ import annotations

import sys

from .access import CHANGES, ENTER, LIST, READ, RUN
from .fs.disk import MISSING
from .fs.paths import parent, within
from .scope import builtin
from .scope.path_rule import Rule, first_covering

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from .access import Access
    from .scope.scope import Scope

CLOSED, OWN, READ_ONLY, OUTSIDE, UNRESOLVABLE = (
    "closed",
    "own",
    "read-only",
    "outside",
    "unresolvable",
)
_OUTSIDE, _ROOT, _ON_PATH, _TEXT = (Rule(name, []) for name in (OUTSIDE, "root", "PATH", "text"))
_UNLIKELY = Rule("unlikely", [])


class Ruling:
    """The rule that decides an access. `objection` says what it ran into; None is no objection."""

    __slots__ = ("access", "detail", "objection", "place", "rule", "way_round")

    def __init__(
        self, access: Access, place: str, rule: Rule, objection: str | None = None
    ) -> None:
        self.access = access
        self.place = place
        self.rule = rule
        self.objection = objection
        self.detail = ""
        self.way_round: str | None = None


def judge(scope: Scope, access: Access, payload: Mapping[str, object]) -> Ruling:
    """Judge the path that an access names. `judge_recursive` does what lies below it."""
    try:
        *visited, place = access.disk.resolve(access.path, access.cwd, follow=access.follow)
    except OSError as error:
        if access.guessed:
            return Ruling(access, access.path, _TEXT)
        ruling = Ruling(access, error.filename or access.path, Rule(UNRESOLVABLE, []), UNRESOLVABLE)
        ruling.detail = error.strerror or ""
        return ruling
    any_case = access.disk.ignores_case(place)
    if access.kind == RUN:
        door = first_covering([rule for rule in scope.closed if rule.run], place, any_case)
        if door:
            return Ruling(access, place, door)
    for stop in (place, *visited):
        if rule := first_covering(scope.closed, stop, any_case):
            return Ruling(access, stop, rule, CLOSED)
    ruling = _judge_open(scope, access, place, any_case, payload)
    if access.disk.doubtful and ruling.objection == OUTSIDE:
        # After `cmake -B out; cd out`, the `cd ..` would leave the project only if cmake failed.
        if access.kind not in CHANGES or not _exists(access, place):
            return Ruling(access, place, _UNLIKELY)
    if access.guessed and ruling.objection not in (None, OWN):
        # Text that only looks like a path is refused no sooner than it names something.
        return ruling if _exists(access, place) else Ruling(access, place, _TEXT)
    return ruling


def _exists(access: Access, place: str) -> bool:
    return access.disk.find(place, follow=False).kind != MISSING


def _judge_open(
    scope: Scope, access: Access, place: str, any_case: bool, payload: Mapping[str, object]
) -> Ruling:
    changes = access.kind in CHANGES
    read_only = READ_ONLY if changes else None
    if builtin.DEVICE_RULE.covers(place, False) and access.follow:
        return Ruling(access, place, builtin.DEVICE_RULE)
    if changes and _changes_own(scope, access, place, any_case):
        return Ruling(access, place, scope.own, OWN)
    is_system = _is_system(scope, place, any_case)
    # What an unknown program does with an own file, we cannot tell.
    if access.guessed and access.kind == READ and not is_system:
        if _exists(access, place) or place.endswith(".json"):
            # The project's own virtual environment may well lead to the same interpreter.
            if scope.own.covers(place, any_case) and place != access.disk.real(sys.executable):
                return Ruling(access, place, scope.own, OWN)
    for rules, wall in ((scope.read_only, read_only), (scope.write, None), (scope.read, read_only)):
        if rule := first_covering(rules, place, any_case):
            if wall and rules is scope.read and (client := _client(scope, payload, place)[0]):
                return Ruling(access, place, client)
            return Ruling(access, place, rule, wall)
    writable, readable = _client(scope, payload, place)
    if writable:
        return Ruling(access, place, writable)
    if rule := builtin.SYSTEM_RULE if is_system else readable:
        return Ruling(access, place, rule, read_only)
    if not changes and scope.own.covers(place, any_case):
        if not builtin.kept_runs(scope.project).covers(place, any_case):
            return Ruling(access, place, scope.own)
    if place == "/" and access.kind in (READ, LIST, ENTER) and not access.walk:
        return Ruling(access, place, _ROOT)
    if access.kind == RUN and _is_on_path(scope, access, place):
        return Ruling(access, place, _ON_PATH)
    return Ruling(access, place, _OUTSIDE, OUTSIDE)


def _changes_own(scope: Scope, access: Access, place: str, any_case: bool) -> bool:
    """An access that does not follow links acts on the name, so a parent's name counts too."""
    own = scope.own
    return own.covers(place, any_case) or (not access.follow and own.reaches_into(place, any_case))


def _is_system(scope: Scope, place: str, any_case: bool) -> bool:
    if not builtin.SYSTEM_RULE.covers(place, any_case):
        return False
    # A service's home may be / or a system folder itself, which would shut the system out.
    inner = [
        home for home in scope.homes if not any(within(s, home) for s in builtin.SYSTEM_RULE.bases)
    ]
    return not Rule(OUTSIDE, inner).covers(place, any_case)


def _client(
    scope: Scope, payload: Mapping[str, object], place: str
) -> tuple[Rule | None, Rule | None]:
    writable, readable = builtin.client_rules(scope.project, payload)
    return first_covering(writable, place, False), first_covering(readable, place, False)


def _is_on_path(scope: Scope, access: Access, place: str) -> bool:
    path = scope.project.environ.get("PATH", "").split(":")
    folders = {access.disk.real(folder) for folder in path if folder.startswith("/")}
    named = access.disk.real(access.path, access.cwd, follow=False)
    return parent(place) in folders or parent(named) in folders
