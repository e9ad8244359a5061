"""Judge what a recursive access would reach below its path, walking as little as possible.

First find the candidates: the paths below it that a restricting rule may cover. Then judge each
one as an access of its own.
"""

from __future__ import annotations

from .access import CHANGES, DELETE, LIST, Access, Walk
from .fs.disk import FOLDER, LINK
from .fs.paths import join, star_match, within
from .fs.walk import entries, reaches
from .judge import CLOSED, Ruling, judge
from .scope.builtin import kept_runs
from .scope.path_rule import Rule, first_covering, fold, names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .fs.walk import Allowance
    from .scope.builtin import ClientSession
    from .scope.scope import Scope

_MOST_EXCLUSIONS = 20


def judge_below(scope: Scope, top: Ruling, session: ClientSession, allowance: Allowance) -> Ruling:
    """Return the ruling on a whole recursive access, given the ruling on the path it starts at.

    That is the first refusal below the path or, if there is none, the same as `top`.
    """
    access, walk = top.access, top.access.walk
    if walk is None:
        return top
    entries_left = allowance.left
    # More than one refusal is of use only to suggest a call that leaves them all out.
    wanted = _MOST_EXCLUSIONS if walk.exclusion else 1
    first: Ruling | None = None
    refused: list[tuple[str, bool]] = []
    search = _RefusalSearch(scope, session, allowance, top.place)
    for relative, is_folder, ruling in search.below(access, walk, top.place):
        first = first or ruling
        refused.append((relative, is_folder))
        if len(refused) == wanted:
            break
    deciding = first or top
    cut_short = allowance.spent and allowance.left != entries_left
    return Ruling(
        access,
        deciding.place,
        deciding.rule,
        deciding.objection,
        detail=deciding.detail,
        narrower_call=_narrower_call(walk, refused),
        unresolved=f"all that is in {access.path}" if cut_short else None,
    )


def _narrower_call(walk: Walk, refused: list[tuple[str, bool]]) -> str | None:
    """Return the same call without the refused paths, if the program can leave paths out."""
    if not refused or walk.exclusion is None:
        return None
    from .fs.exclusion import leaving_out

    return leaving_out(walk.exclusion, refused)


class _RefusalSearch:
    """The search below one access. It enters each folder once, so a loop of links ends."""

    __slots__ = ("_allowance", "_entered", "_scope", "_session")

    def __init__(
        self, scope: Scope, session: ClientSession, allowance: Allowance, top: str
    ) -> None:
        self._scope = scope
        self._session = session
        self._allowance = allowance
        self._entered = {top}

    def below(self, access: Access, walk: Walk, top: str) -> Iterator[tuple[str, bool, Ruling]]:
        """Yield (relative path, is a folder, ruling) for each refused path below `top`."""
        disk = access.disk
        if disk.find(walk.onto or top, follow=False).kind != FOLDER:
            return
        follow = walk.follow or walk.onto is not None
        judged: set[str] = set()
        for relative in _candidates(self._scope, access, walk, top, self._allowance):
            if relative in judged:
                continue
            judged.add(relative)
            kind = disk.find(relative, walk.onto or top, follow=False).kind
            if walk.follow and kind == LINK:
                kind = disk.find(relative, top).kind
            if not _acts_on(access, walk, relative, kind):
                continue
            inner = Access(access.kind, relative, top, disk, follow=follow)
            ruling = judge(self._scope, inner, self._session)
            if ruling.objection:
                if ruling.objection != CLOSED or self._shows_anything(inner, walk, ruling.place):
                    yield relative, kind == FOLDER, ruling
            elif kind == FOLDER and walk.follow and ruling.place not in self._entered:
                self._entered.add(ruling.place)
                rest = _continued(walk, relative)
                for deeper, is_folder, found in self.below(inner, rest, ruling.place):
                    yield f"{relative}/{deeper}", is_folder, found

    def _shows_anything(self, access: Access, walk: Walk, place: str) -> bool:
        """Whether the walk gives away anything of a closed place.

        A search by name does not, if no name in there fits.
        """
        if walk.sought is None:
            return True
        from .fs.gitignore import fits

        inside = entries(access.disk, place, Walk(), self._allowance, lambda _: True)
        paths = (f"{access.path}/{folder}{name}" for folder, name, _ in inside)
        return any(fits(walk.sought, path, False) for path in paths) or self._allowance.spent


def _acts_on(access: Access, walk: Walk, relative: str, kind: str) -> bool:
    """Whether the access does more with an entry than see its name."""
    if access.kind == LIST:
        return kind == FOLDER and relative.count("/") + 1 < walk.depth
    return kind != LINK or access.kind in CHANGES


def _candidates(
    scope: Scope, access: Access, walk: Walk, top: str, allowance: Allowance
) -> Iterator[str]:
    """Yield the relative paths that the walk reaches and that may be refused."""
    disk = access.disk
    any_case = disk.ignores_case(top)
    rules = [rule for rule in _restrictions(scope, access, top) if rule.reaches_into(top, any_case)]

    # Paths without a * are looked up directly, so no size of tree can hide them.
    for base in (base for rule in rules if not rule.pattern for base in rule.bases):
        inside = within(fold(base), fold(top)) if any_case else within(base, top)
        if inside and reaches(disk, walk.onto or top, walk, names(base, top)):
            yield "/".join(names(base, top))

    with_pattern = [rule for rule in rules if rule.pattern]
    # A copy writes through the links that are already there.
    links_matter = walk.follow or (walk.onto is not None and disk.node(top).kind == FOLDER)
    if with_pattern or links_matter:
        patterns = _Patterns(with_pattern, top, any_case)
        yield from _walked_candidates(access, walk, top, allowance, patterns, links_matter)


def _restrictions(scope: Scope, access: Access, top: str) -> list[Rule]:
    """Return the rules that can refuse a path although the folder above it has passed."""
    rules = [*scope.closed, Rule("home", scope.homes), kept_runs(scope.project)]
    if access.kind == DELETE and "node_modules" in top.split("/"):
        # Some packages ship a .env of their own, which holds nobody's settings.
        rules = [rule for rule in rules if not (rule.pattern and rule.cause == "settings")]
    if access.kind in CHANGES:
        rules += [scope.own, *scope.read_only]
    return rules


def _walked_candidates(
    access: Access,
    walk: Walk,
    top: str,
    allowance: Allowance,
    patterns: _Patterns,
    links_matter: bool,
) -> Iterator[str]:
    """Walk the tree, and yield each path that a pattern covers and each link that matters."""
    disk, tree = access.disk, walk.onto or top

    def worth_entering(relative: str) -> bool:
        if relative.endswith(".git/objects"):
            return False
        return links_matter or patterns.reach_into(relative)

    def is_link(relative: str, kind: str) -> bool:
        if walk.onto:
            kind = disk.find(relative, top, follow=False).kind
        return kind == LINK

    for folder, name, kind in entries(disk, tree, walk, allowance, worth_entering):
        relative = folder + name
        if patterns.cover(relative, name) or (links_matter and is_link(relative, kind)):
            if walk.follow and kind == LINK:
                kind = disk.find(relative, tree).kind
            if not walk.skips(relative, kind == FOLDER):
                yield relative


class _Patterns:
    """The rules that hold a `*`, prepared for trying on every entry below `top`."""

    __slots__ = ("_any_case", "_any_depth", "_last_names", "_rules", "_top", "_wild_names")

    def __init__(self, rules: list[Rule], top: str, any_case: bool) -> None:
        self._rules = rules
        self._top = top
        self._any_case = any_case
        last_names = {_last_name_in(rule) for rule in rules}
        self._last_names = {fold(name) for name in last_names} if any_case else last_names
        self._wild_names = [name for name in self._last_names if "*" in name]
        self._any_depth = any(
            rule.pattern[0] == "**" and within(top, base) for rule in rules for base in rule.bases
        )

    def reach_into(self, relative: str) -> bool:
        """Whether a rule could cover something in this folder."""
        if self._any_depth:
            return True
        place = join(self._top, relative)
        return any(rule.reaches_into(place, self._any_case) for rule in self._rules)

    def cover(self, relative: str, name: str) -> bool:
        """Whether a rule's match ends at this entry. Its name is tried first, which is quicker."""
        if self._any_case:
            name = fold(name)
        if name not in self._last_names:
            for wild in self._wild_names:
                if star_match(wild, name):
                    break
            else:
                return False
        return first_covering(self._rules, join(self._top, relative), self._any_case) is not None


def _last_name_in(rule: Rule) -> str:
    """Return the last name of a rule's pattern that is not `**`, or `*` if it has none."""
    return next((name for name in reversed(rule.pattern) if name != "**"), "*")


def _continued(walk: Walk, relative: str) -> Walk:
    """Return the rest of a walk, from a link that it follows."""
    from .fs.filters import FromAbove

    filters = [FromAbove(walk.filters, relative)] if walk.filters else []
    return Walk(follow=True, depth=walk.depth - relative.count("/") - 1, filters=filters)
