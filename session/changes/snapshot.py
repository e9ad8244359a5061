"""What the gate watches during a run, and how it all stands at one moment."""

import os
import stat
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from ...common.git import commit_of
from ...install.default_paths import TEMP_FOLDERS
from ...policy.accepted import Policy
from ...policy.fs.disk import Disk, repository
from ...policy.fs.paths import join, parent, star_match, within
from ...policy.project import Project
from ...policy.scope.builtin import PACKAGE, PACKAGE_FOLDERS, client_folder
from ...policy.scope.path_rule import Rule, first_covering
from ...policy.user_level import UserLevel
from .commits import tips_of
from .fingerprints import Marker, Marks
from .list_files import Finder, ListingError, is_loose, status_of

MAX_FILES = 500_000
MAX_FILES_OUTSIDE = 50_000  # For a writable folder outside the project, which may be a cache.
LIST_SECONDS = 40
_START_UP_FILES = ("*.pth", "sitecustomize.py", "usercustomize.py")

# A rule's bases and its pattern.
Place = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Watch:
    """`tree` is the project, or the worktree of it, in which the run began."""

    tree: str
    work: list[Place]
    read_only: list[Place]
    own: list[Place]
    skipped: list[str]
    loose: list[str]


@dataclass
class Snapshot:
    work: Marks = field(default_factory=Marks)
    read_only: Marks = field(default_factory=Marks)
    own: Marks = field(default_factory=Marks)
    heads: dict[str, str] = field(default_factory=dict[str, str])  # of each repository
    tips: dict[str, list[str]] = field(default_factory=dict[str, list[str]])  # of its branches
    rules: dict[str, str] = field(default_factory=dict[str, str])  # its ignore rules at the start
    # For each of the three parts, the folders that could not be listed, and why.
    unseen: dict[str, dict[str, str]] = field(default_factory=dict[str, dict[str, str]])

    @property
    def marks(self) -> Marks:
        return self.work | self.read_only | self.own


def tree_of(trees: Iterable[str], path: str) -> str | None:
    """Worktrees can lie inside the project, so the innermost counts."""
    return max((tree for tree in trees if within(path, tree)), key=len, default=None)


def watch_of(project: Project, policy: Policy, tree: str) -> Watch:
    """Other worktrees are left to the runs that work in them."""
    trees, real = project.trees(), project.disk.real
    temps = {real(folder) for folder in (*TEMP_FOLDERS, project.environ.get("TMPDIR") or "/tmp")}

    def here(rule: Rule) -> list[str]:
        return [base for base in rule.bases if tree_of(trees, base) in (tree, None)]

    work: list[Place] = [([tree], [])]
    for rule in policy.scopes[0].write:
        outside = [base for base in rule.bases if not tree_of(trees, base) and base not in temps]
        work.append((outside, rule.pattern))
    read_only = [(here(rule), rule.pattern) for scope in policy.scopes for rule in scope.read_only]
    roots = {base for bases, _ in (*work, *read_only) for base in bases if not within(base, tree)}
    closed = [base for rule in policy.scopes[0].closed if not rule.pattern for base in rule.bases]
    skipped = [real(project.states), real(client_folder(project))]
    skipped += [other for other in trees if other != tree]
    skipped += [base for base in closed if not tree_of(trees, base)]
    return Watch(
        tree,
        work,
        [*read_only],
        _own_places(project, [project.scope_file, *here(policy.scopes[0].own)]),
        skipped,
        [folder for folder in (tree, *roots) if os.path.isdir(folder) and is_loose(folder)],
    )


def _own_places(project: Project, bases: list[str]) -> list[Place]:
    """Hooks write the state folder, and system upgrades write libraries: of each, only a part."""
    real = project.disk.real
    standard = real(parent(os.__file__))
    package = {real(join(PACKAGE, name)) for name in PACKAGE_FOLDERS}  # It may lie in a library.
    libraries = [
        base
        for base in bases
        if base not in package
        and (within(base, standard) or base.endswith(("/site-packages", "/dist-packages")))
    ]
    partly = (*libraries, real(project.states), project.managed)
    whole = [base for base in bases if base not in partly]
    whole += [real(project.accepted_file), real(project.wrapper)]
    if not os.path.lexists(project.accepted_file):
        whole.append(real(UserLevel(project.environ).accepted_file))
    return [(list(dict.fromkeys(whole)), []), *((libraries, [name]) for name in _START_UP_FILES)]


def take(project: Project, watch: Watch, before: Snapshot | None, known: Marks) -> Snapshot:
    """`before` is the snapshot of the run's start, unless this is that one."""
    now = Snapshot(rules=before.rules if before else {})
    marker = Marker(known, fill=before is None)
    deadline = time.monotonic() + LIST_SECONDS
    # Local settings are git-ignored as a rule, so git has no say in what is an own file.
    own = Finder((), (), {})
    # A worktree may have been added since the start, by this run or by another.
    others = (repository(project.disk, tree) or tree for tree in project.trees())
    others = [top for top in others if not within(watch.tree, top)]
    live = Finder([*watch.skipped, *others], watch.loose)
    walls = [Rule("read_only", list(bases), list(pattern)) for bases, pattern in watch.read_only]
    beside = (top for top in others if not first_covering(walls, top, False))
    fixed = Finder([*watch.skipped, *beside], watch.loose, now.rules, learn=before is None)
    # What fails a verdict comes first, while there is time to read it.
    for part, finder in (("own", own), ("read_only", fixed), ("work", live)):
        marks: Marks = getattr(now, part)
        unseen = now.unseen[part] = dict(before.unseen[part]) if before else {}
        for bases, pattern in getattr(watch, part):
            for base in (base for base in bases if base not in unseen):
                outside = part == "work" and base != watch.tree
                try:
                    if outside and not pattern and within(project.disk.real(project.home), base):
                        raise ListingError("it holds the whole home folder")
                    most = MAX_FILES_OUTSIDE if outside else MAX_FILES
                    found = _list(finder, Rule(part, [base], list(pattern)), most, deadline)
                except ListingError as error:
                    unseen[base] = str(error)
                else:
                    marks |= {path: marker.mark(path, status) for path, status in found.items()}
        # A file that has come to be ignored has not been removed.
        for path in getattr(before or now, part).keys() - marks.keys():
            if (status := status_of(path)) and not stat.S_ISDIR(status.st_mode):
                marks[path] = marker.mark(path, status)
    now.heads = {top: commit_of(top) for top in fixed.repositories | live.repositories}
    now.tips = before.tips if before else {top: tips_of(top) for top in now.heads}
    return now


def _list(finder: Finder, rule: Rule, most: int, deadline: float) -> dict[str, os.stat_result]:
    """Like the scope's rules, a pattern covers all that lies inside a match."""
    starts, disk = rule.bases, Disk()
    for piece in takewhile("**".__ne__, rule.pattern):
        names = ((start, name) for start in starts for name in disk.children(start))
        starts = [join(start, name) for start, name in names if star_match(piece, name)]
    found: dict[str, os.stat_result] = {}

    def enter(folder: str) -> bool:
        if time.monotonic() > deadline:
            raise ListingError(f"listing it takes more than {LIST_SECONDS} seconds")
        return not rule.pattern or rule.covers(folder, False) or rule.reaches_into(folder, False)

    for start in starts:
        for path, status in finder.files(start, enter):
            if not rule.pattern or rule.covers(path, False):
                found[path] = status
                if len(found) > most:
                    raise ListingError(f"it holds more than {most:,} files")
    return found
