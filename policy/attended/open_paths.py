"""Judge a refused access once more, with the paths that a person has opened.

Invariants: a grant covers the place that its path led to when it was made, so a link that is put
there later opens nothing. It lifts only the rules that cover its own path, so what is closed or
read-only further down stays so. The guard's own files are never opened.
"""

from __future__ import annotations

from ..access import CHANGES, RUN
from ..judge import CLOSED, OUTSIDE, READ_ONLY, Ruling, judge
from ..scope.builtin import PROCESS_SECRETS
from ..scope.path_rule import Rule
from .grants import WRITE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..scope.builtin import ClientSession
    from ..scope.scope import Scope
    from .grants import Grant

GRANT, READ_OUTSIDE = "grant", "read_outside"


class OpenPaths:
    """The paths that are open for one call. `used` collects the label of each that was needed."""

    __slots__ = ("_grants", "used")

    def __init__(self, grants: list[Grant]) -> None:
        self._grants = [grant for grant in grants if grant.is_for_path]
        self.used: dict[str, None] = {}

    def reconsider(self, scope: Scope, ruling: Ruling, session: ClientSession) -> Ruling:
        """Return the ruling that takes the place of one with an objection."""
        if not can_be_opened(scope, ruling):
            return ruling
        access = ruling.access
        place = access.disk.real(access.path, access.cwd, follow=access.follow)
        any_case = access.disk.ignores_case(place)
        grants = [
            grant
            for grant in self._grants
            if Rule(GRANT, [grant.target]).covers(place, any_case)
            and (grant.kind == WRITE or access.kind not in CHANGES)
        ]
        if grants:
            again = judge(_opened(scope, grants, any_case), access, session)
            if not again.objection:
                self.used |= dict.fromkeys(grant.label for grant in grants)
            return again
        if scope.reads_outside and ruling.objection == OUTSIDE:
            if access.kind not in (*CHANGES, RUN):
                self.used[READ_OUTSIDE] = None
                return Ruling(access, place, Rule(READ_OUTSIDE, []))
        return ruling


def can_be_opened(scope: Scope, ruling: Ruling) -> bool:
    """Whether a grant could lift the objection. Kept runs and snapshots are among the own files."""
    if ruling.objection not in (CLOSED, READ_ONLY, OUTSIDE) or ruling.rule in PROCESS_SECRETS:
        return False
    access = ruling.access
    place = access.disk.real(access.path, access.cwd, follow=access.follow)
    any_case = access.disk.ignores_case(place)
    return not any(scope.own.covers(each, any_case) for each in (place, ruling.place))


def lifts(grant: Grant, rule: Rule, any_case: bool) -> bool:
    """Whether a grant sets aside a rule of `closed` or `read_only`, for the places it covers."""
    named = filter(None, (grant.target, grant.link))
    return rule not in PROCESS_SECRETS and any(rule.covers(path, any_case) for path in named)


def _opened(scope: Scope, grants: list[Grant], any_case: bool) -> Scope:
    """Return the scope for an access that each of these grants covers."""

    def still(rules: list[Rule]) -> list[Rule]:
        return [rule for rule in rules if not any(lifts(each, rule, any_case) for each in grants)]

    opened = scope.copy()
    opened.reconsider = None
    opened.closed, opened.read_only = still(scope.closed), still(scope.read_only)
    opened.write = [Rule(GRANT, [grant.target for grant in grants])]
    return opened
