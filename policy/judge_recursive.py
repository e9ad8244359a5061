"""Judge what a recursive access would reach below its path, walking as little as possible."""

from __future__ import annotations

from .access import CHANGES, DELETE, LIST, Access, Walk
from .fs.disk import FOLDER, LINK
from .fs.paths import join, star_match, within
from .fs.walk import entries, reaches
from .judge import CLOSED, judge
from .scope.builtin import kept_runs
from .scope.path_rule import Rule, fold, names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from .fs.walk import Allowance
    from .judge import Ruling
    from .scope.scope import Scope

_MOST_EXCLUSIONS = 20


def judge_below(
    scope: Scope, top: Ruling, payload: Mapping[str, object], allowance: Allowance
) -> Ruling | None:
    """The first refusal below a path that has itself passed."""
    refusals: list[tuple[str, bool, Ruling]] = []
    for refusal in _refusals(scope, top.access, top.place, payload, allowance, {top.place}):
        refusals.append(refusal)
        if len(refusals) == _MOST_EXCLUSIONS or not (top.access.walk and top.access.walk.without):
            break
    if not refusals:
        return None
    ruling = refusals[0][2]
    ruling.access = top.access
    if top.access.walk and top.access.walk.without:
        ruling.way_round = top.access.walk.without([found[:2] for found in refusals])
    return ruling


def _refusals(
    scope: Scope,
    access: Access,
    top: str,
    payload: Mapping[str, object],
    allowance: Allowance,
    seen: set[str],
) -> Iterator[tuple[str, bool, Ruling]]:
    walk, disk = access.walk, access.disk
    if walk is None or disk.find(walk.onto or top, follow=False).kind != FOLDER:
        return
    judged: set[str] = set()
    for relative in _suspects(scope, access, walk, top, allowance):
        if relative in judged:
            continue
        judged.add(relative)
        kind = disk.find(relative, walk.onto or top, follow=False).kind
        if walk.follow and kind == LINK:
            kind = disk.find(relative, top).kind
        if access.kind == LIST and (kind != FOLDER or relative.count("/") + 1 >= walk.depth):
            continue  # Its name is shown, but it is not opened.
        if kind == LINK and access.kind not in CHANGES:
            continue
        follow = walk.follow or walk.onto is not None
        inner = Access(access.kind, relative, top, disk, follow=follow)
        ruling = judge(scope, inner, payload)
        if ruling.objection == CLOSED and not _shows_anything(inner, walk, ruling.place, allowance):
            continue
        if ruling.objection:
            yield relative, kind == FOLDER, ruling
        elif kind == FOLDER and walk.follow and ruling.place not in seen:
            seen.add(ruling.place)
            inner.walk = _continued(walk, relative)
            for deeper, is_folder, found in _refusals(
                scope, inner, ruling.place, payload, allowance, seen
            ):
                yield f"{relative}/{deeper}", is_folder, found


def _suspects(
    scope: Scope, access: Access, walk: Walk, top: str, allowance: Allowance
) -> Iterator[str]:
    """The relative paths that the walk reaches and that some wall may cover."""
    disk, tree = access.disk, walk.onto or top
    any_case = disk.ignores_case(top)
    walls = [*scope.closed, Rule("home", scope.homes), kept_runs(scope.project)]
    if access.kind == DELETE and "node_modules" in top.split("/"):
        # Some packages ship a .env of their own, which holds nobody's settings.
        walls = [wall for wall in walls if not (wall.pattern and wall.cause == "settings")]
    if access.kind in CHANGES:
        walls += [scope.own, *scope.read_only]
    walls = [wall for wall in walls if wall.reaches_into(top, any_case)]

    # Walls without a * are looked up directly, so no size of tree can hide them.
    for wall in walls:
        for base in () if wall.pattern else wall.bases:
            inside = within(fold(base), fold(top)) if any_case else within(base, top)
            if inside and reaches(disk, tree, walk, names(base, top)):
                yield "/".join(names(base, top))

    starred = [wall for wall in walls if wall.pattern]
    # A copy writes through the links that are already there.
    links = walk.follow or (walk.onto is not None and disk.node(top).kind == FOLDER)
    if not starred and not links:
        return
    endings = {next((p for p in reversed(w.pattern) if p != "**"), "*") for w in starred}
    endings = {fold(ending) for ending in endings} if any_case else endings
    wild = [ending for ending in endings if "*" in ending]
    anywhere = any(
        wall.pattern[0] == "**" and within(top, b) for wall in starred for b in wall.bases
    )

    def into(relative: str) -> bool:
        place = join(top, relative)
        if relative.endswith(".git/objects"):
            return False
        return links or anywhere or any(wall.reaches_into(place, any_case) for wall in starred)

    for folder, name, kind in entries(disk, tree, walk, allowance, into):
        relative, key = folder + name, fold(name) if any_case else name
        if key in endings or (wild and any(star_match(ending, key) for ending in wild)):
            suspect = any(wall.covers(join(top, relative), any_case) for wall in starred)
        else:
            suspect = False
        if links and not suspect:
            there = disk.find(relative, top, follow=False).kind if walk.onto else kind
            suspect = there == LINK
        if suspect and walk.follow and kind == LINK:
            kind = disk.find(relative, tree).kind
        if suspect and not (walk.skips and walk.skips(relative, kind == FOLDER)):
            yield relative


def _shows_anything(access: Access, walk: Walk, place: str, allowance: Allowance) -> bool:
    """A search by name gives nothing away of a closed folder in which no name fits."""
    if walk.shows is None:
        return True
    inside = entries(access.disk, place, Walk(), allowance, lambda _: True)
    found = any(walk.shows(f"{access.path}/{folder}{name}") for folder, name, _ in inside)
    return found or allowance.spent


def _continued(walk: Walk, relative: str) -> Walk:
    """The rest of a walk, from a link that it follows."""
    skips = walk.skips
    return Walk(
        follow=True,
        depth=walk.depth - relative.count("/") - 1,
        skips=skips and (lambda deeper, is_folder: skips(f"{relative}/{deeper}", is_folder)),
    )
