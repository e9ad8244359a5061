"""Stand for very many paths by a few, without losing any that a scope treats differently.

A glob or a `find` may match more paths than can be judged one by one. The scopes divide a tree
into regions, in each of which all paths get the same ruling. A sample holds:
- the first paths of each region, and then a stand-in that is partly UNKNOWN for the rest of it;
- every link, every place at which a region starts, and every folder above a restricted one;
- what lies beside a closed place, as a command may get from the one name to the other.
So a big folder uses up its own share, and no other.
"""

from __future__ import annotations

from .access import Walk
from .fs.disk import FILE, FOLDER, LINK, MISSING
from .fs.listings import FOLDERS, LINKS, names_in
from .fs.paths import UNKNOWN, is_known, join, last_name, parent, within
from .fs.survey import Survey
from .scope.path_rule import ClosedRule, first_covering, fold
from .scope.patterns import Patterns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

    from .fs.disk import Disk
    from .scope.path_rule import Rule
    from .scope.scope import Scope

SMALL_TREE = 2000  # Entries. Of such a tree, every match is kept.
SHARE = 100  # Paths that are kept of each region.
# Where a stand-in could be refused, we try harder to do without one.
LARGE_SHARE = 5000
_MOST_TRIED, _MOST_TRIED_IF_RESTRICTED = 500, 100_000


class Question:
    """Which paths of a tree are wanted. Paths are relative to its top.

    wants           whether a path of some kind is
    may_want_below  whether any below a folder may be. The folder is empty or ends in a slash
    names           patterns, one of which each wanted name fits in some case; None for any name
    """

    __slots__ = ("may_want_below", "names", "wants")

    def __init__(
        self,
        wants: Callable[[str, str], bool],
        may_want_below: Callable[[str], bool] = lambda _: True,
        names: list[str] | None = None,
    ) -> None:
        self.wants = wants
        self.may_want_below = may_want_below
        self.names = names


class Regions:
    """How the scopes divide a surveyed tree. A region is named by its stand-in.

    starts  the region that starts at each place
    marked  for some folders, the names in them that no sample may lose
    unseen  stand-ins for what the rules may cover in the part that the survey did not reach
    """

    __slots__ = ("_any_case", "_of", "_scopes", "marked", "starts", "unseen")

    def __init__(self, scopes: Sequence[Scope], survey: Survey) -> None:
        top = survey.top
        self._scopes = scopes
        self._any_case = survey.disk.ignores_case(top)
        self.starts = {top: join(top, UNKNOWN)}
        self.marked: dict[str, dict[str, None]] = {}
        self.unseen: list[str] = []
        self._of = {"/": join("/", UNKNOWN)}
        for scope in scopes:
            self._add([*scope.write, *scope.read], survey, mark=False)
            self._add([*scope.read_only, scope.own], survey, mark=True)
            for place in self._add(scope.closed, survey, mark=True):
                if listing := survey.folders.get(parent(place)):
                    self.marked[parent(place)] |= dict.fromkeys(names_in(listing)[:SHARE])

    def of(self, folder: str) -> str:
        """Return the region that a resolved folder lies in."""
        below: list[str] = []
        while not (region := self.starts.get(folder) or self._of.get(folder)):
            below.append(folder)
            folder = folder.rpartition("/")[0] or "/"
        for place in below:
            self._of[place] = region
        return region

    def is_free(self, region: str) -> bool:
        """Whether anything may be done in a region, so that its stand-in is never refused."""
        return all(
            first_covering(scope.write, region, self._any_case)
            and not first_covering([*scope.read_only, scope.own], region, self._any_case)
            and not scope.refuses_unresolved
            for scope in self._scopes
        )

    def _add(self, rules: list[Rule], survey: Survey, *, mark: bool) -> list[str]:
        """Start a region at each place that these rules name in the tree, and return the places."""
        top = survey.top
        rules = [rule for rule in rules if rule.reaches_into(top, self._any_case)]
        starts = {
            place: join(place, UNKNOWN)
            for rule in rules
            for base in rule.bases
            if not rule.pattern and (place := self._as_on_disk(base, survey))
        }
        if with_pattern := [rule for rule in rules if rule.pattern]:
            stand_ins = {rule: _stand_in(rule, top) for rule in with_pattern}
            for relative, rule in Patterns(with_pattern, top, self._any_case).covered(survey):
                starts[join(top, relative)] = stand_ins[rule]
            if not survey.complete:
                self.unseen += stand_ins.values()
        if not survey.complete:
            self.unseen += [place for place in starts if parent(place) not in survey.folders]
            self.unseen += starts.values()
        self.starts |= starts
        if mark:
            for place in starts:
                self._mark(place, top)
        return list(starts)

    def _as_on_disk(self, base: str, survey: Survey) -> str | None:
        """Return a rule's base as the tree spells it, if it lies below the top."""
        if not self._any_case:
            return base if base != survey.top and within(base, survey.top) else None
        if not fold(base).startswith(fold(join(survey.top, ""))):
            return None
        place = survey.top
        for name in survey.relative(base).split("/"):
            same = (each for each in survey.disk.children(place) if fold(each) == fold(name))
            place = join(place, next(same, name))
        return place

    def _mark(self, place: str, top: str) -> None:
        while place != top and last_name(place) not in self.marked.setdefault(parent(place), {}):
            self.marked[parent(place)][last_name(place)] = None
            place = parent(place)


def _stand_in(rule: Rule, top: str) -> str:
    """Return a path, partly unknown, that a rule with a pattern covers."""
    bases = (base for base in rule.bases if within(top, base) or within(base, top))
    inside = [] if isinstance(rule, ClosedRule) and rule.files_only else ["*"]
    place = join(next(bases, rule.bases[0]), "/".join([*rule.pattern, *inside]))
    return place.replace("**", "*").replace("*", UNKNOWN)


def sample_below(
    scopes: Sequence[Scope], disk: Disk, top: str, walk: Walk, question: Question
) -> list[str]:
    """Return a sample of the wanted paths below a resolved folder, relative to it.

    The walk's filters keep it out of a folder, but the folder itself may be wanted.
    """
    found: list[str] = []
    # Each tree that is still to be searched, and the link that leads to it.
    trees, seen = [("", top)], {top}
    for way, tree in trees:
        rest = walk
        if way:
            from .fs.filters import FromAbove

            filters = [FromAbove(walk.filters, way[:-1])] if walk.filters else []
            rest = Walk(depth=walk.depth - way.count("/"), filters=filters)
        survey = Survey.of(disk, tree, rest)
        found += _Sampler(scopes, survey, question, way, walk.follow).paths()
        for link in survey.links() if walk.follow else ():
            target = disk.real(link, tree)
            if disk.find(target).kind != FOLDER or not survey.enters(join(tree, link)):
                continue
            if target in seen:
                found.append(f"{way}{link}/{UNKNOWN}")
            else:
                seen.add(target)
                trees.append((f"{way}{link}/", target))
    return found


class _Sampler:
    """Takes the sample of one tree, which the path `way` leads to."""

    __slots__ = ("_follow", "_question", "_scopes", "_survey", "_way")

    def __init__(
        self, scopes: Sequence[Scope], survey: Survey, question: Question, way: str, follow: bool
    ) -> None:
        self._scopes = scopes
        self._survey = survey
        self._question = question
        self._way = way
        self._follow = follow

    def paths(self) -> list[str]:
        survey = self._survey
        if survey.complete and survey.entries <= SMALL_TREE:
            found = list(filter(None, self._tried(self._candidates())))
            return [self._spelt(place) for place in found]
        regions = Regions(self._scopes, survey)
        by_region: dict[str, dict[str, list[str] | None]] = {}
        for folder, clues in self._candidates().items():
            by_region.setdefault(regions.of(folder), {})[folder] = clues
        found = []
        for region, folders in by_region.items():
            found += self._share(region, folders, regions.is_free(region))
        found += self._marked(regions)
        if not survey.complete:
            found += [*regions.unseen, join(survey.top, UNKNOWN)]
        return [self._spelt(place) for place in dict.fromkeys(found)]

    def _candidates(self) -> dict[str, list[str] | None]:
        """Return the folders that may hold a wanted name, with the clues to it if there are any."""
        if self._question.names is None:
            return dict.fromkeys(self._survey.folders)
        return dict(self._survey.holding(self._question.names, str.lower))

    def _tried(self, folders: dict[str, list[str] | None]) -> Iterator[str | None]:
        """Try each candidate in these folders. Yield its place if it is wanted, and else None."""
        survey = self._survey
        for folder, clues in folders.items():
            if not survey.enters(folder):
                continue
            listing = survey.folders[folder]
            names = survey.names_with(folder, clues, str.lower) if clues else names_in(listing)
            yield from self._tried_in(folder, names)

    def _tried_in(self, folder: str, names: Iterable[str]) -> Iterator[str | None]:
        listing = self._survey.folders[folder]
        kinds = dict.fromkeys(listing[FOLDERS], FOLDER) | dict.fromkeys(listing[LINKS], LINK)
        for name in names:
            place, kind = join(folder, name), kinds.get(name, FILE)
            if kind == LINK and self._follow:
                kind = self._survey.disk.find(place).kind
            yield place if self._question.wants(self._spelt(place), kind) else None

    def _share(self, region: str, folders: dict[str, list[str] | None], is_free: bool) -> list[str]:
        """Return the first wanted places of a region, and its stand-in if there may be more."""
        start = parent(region)
        if is_known(start) and not self._question.may_want_below(self._spelt(join(start, ""))):
            return []
        exact = any(scope.refuses_unresolved for scope in self._scopes)
        most_tried = _MOST_TRIED if is_free else _MOST_TRIED_IF_RESTRICTED
        found: list[str] = []
        for count, place in enumerate(self._tried(folders)):
            if len(found) >= (LARGE_SHARE if exact else SHARE) or count >= most_tried:
                return [*found, region]
            if place:
                found.append(place)
        return found

    def _marked(self, regions: Regions) -> list[str]:
        """Return the wanted places among the links and the marked names."""
        survey = self._survey
        marked = {folder: each[LINKS] for folder, each in survey.folders.items() if each[LINKS]}
        found: list[str] = []
        for folder in {**regions.marked, **marked}:
            if folder in survey.folders and survey.enters(folder):
                names = set(regions.marked.get(folder, ())) & set(names_in(survey.folders[folder]))
                tried = self._tried_in(folder, [*sorted(names), *marked.get(folder, ())])
                found += filter(None, tried)
        return found

    def _spelt(self, place: str) -> str:
        """Return a place as the caller spells it. A rule's stand-in may lie above the top."""
        inside = within(place, self._survey.top)
        return self._way + self._survey.relative(place) if inside else place


def thinned(
    scopes: Sequence[Scope], disk: Disk, cwd: str, paths: list[str], *, share: int = SHARE
) -> list[str]:
    """Return a sample of paths that are already spelt out. `share` is for restricted regions."""
    folders: dict[str, list[str]] = {}
    for path in paths:
        folders.setdefault(path[: path.rstrip("/").rfind("/") + 1], []).append(path)
    found: list[str] = []
    counts: dict[str, int] = {}
    trees: list[tuple[str, Regions]] = []
    real = {spelt: disk.real(spelt or ".", cwd) for spelt in folders if is_known(join(cwd, spelt))}
    for spelt, inside in folders.items():
        if spelt not in real:
            found += [*inside[:SHARE], spelt + UNKNOWN]
            continue
        folder = real[spelt]
        regions = next((each for top, each in trees if within(folder, top)), None)
        if regions is None:
            top = _shared_top(scopes, folder, real.values())
            regions = Regions(scopes, Survey.of(disk, top, Walk()))
            trees.append((top, regions))
            found += regions.unseen
        region = regions.of(folder)
        before = counts.get(region, 0)
        counts[region] = before + len(inside)
        room = max(share - before, 0)
        if share > SHARE and regions.is_free(region):
            room = max(SHARE - before, 0)
        found += inside[:room]
        if len(inside) > room:
            marked, kinds = regions.marked.get(folder, {}), disk.children(folder)
            for path in inside[room:]:
                name = last_name(path)
                if name in marked or kinds.get(name) == LINK or name in (".", ".."):
                    found.append(path)
            found.append(region + "/" if inside[0].endswith("/") else region)
    return list(dict.fromkeys(found))


def _shared_top(scopes: Sequence[Scope], folder: str, others: Iterable[str]) -> str:
    """Return the folder to survey for `folder`: above as many others as is safe to go."""
    others = list(others)
    top = folder
    while not all(within(other, top) for other in others):
        above = parent(top)
        if not all(first_covering([*each.write, *each.read], above, False) for each in scopes):
            break
        top = above
    return top


def telling(scopes: Sequence[Scope], disk: Disk, cwd: str, items: list[str]) -> list[str]:
    """Return the items of a long loop that a stand-in for them all would hide.

    An item may be a path, or only a name that the loop's body puts into one.
    """
    rules = [rule for scope in scopes for rule in (*scope.closed, *scope.read_only, scope.own)]
    parts = {
        name for rule in rules for path in (*rule.bases, *rule.pattern) for name in path.split("/")
    }
    parts |= {name.partition(".")[0] for name in parts}
    named = [item for item in items if last_name(item) in parts or not is_known(item)]
    paths = [item for item in items if is_known(item) and "\n" not in item]
    real = [path for path in paths if disk.find(path, cwd, follow=False).kind != MISSING]
    return list(dict.fromkeys(named + thinned(scopes, disk, cwd, real)))
