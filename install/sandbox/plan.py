"""Work out the four lists of paths that make a sandbox enforce a scope.

Writing is refused except in allowWrite, less denyWrite. Reading is allowed except in denyRead, less
allowRead. Where those cannot say what a rule says, they come as near as they can, and the rule is
reported as a gap.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...policy.access import Walk
from ...policy.fs.disk import FILE, FOLDER, LINK
from ...policy.fs.paths import join, parent, within
from ...policy.fs.survey import Survey
from ...policy.project import Project
from ...policy.scope.autorun import AUTORUN
from ...policy.scope.builtin import PROCESS_SECRETS
from ...policy.scope.path_rule import ClosedRule, Rule
from ...policy.scope.patterns import Patterns
from ...policy.scope.scope import Scope

HOME_FOLDERS = ("/home", "/Users")
# What git reads by itself, which the guard never sees it do.
GIT_SETTINGS = (".gitconfig", ".config/git/config", ".config/git/ignore", ".config/git/attributes")
MOST_NAMES = 200_000  # Looked at in the search for what one pattern matches.
_PATTERN_SIGNS = frozenset("*?[]")


@dataclass(frozen=True)
class Gap:
    """A rule that a sandbox cannot express in full."""

    rule: str
    why: str


class SandboxPlan:
    """The paths that all of `scopes` open, and those that any closes. `gaps` grows with use."""

    def __init__(self, project: Project, scopes: list[Scope]) -> None:
        self.project = project
        self.gaps = [gap for scope in scopes for gap in _gaps_beyond_paths(scope)]
        self.closed = [r for scope in scopes for r in scope.closed if r not in PROCESS_SECRETS]
        self.writable = _common([self._paths_of(scope.write) for scope in scopes])
        self.readable = _common([self._paths_of(s.write + s.read + _read_only(s)) for s in scopes])
        self.own = scopes[0].own.bases
        fixed = [rule for scope in scopes for rule in _read_only(scope) if not rule.generated]
        self.read_only = self._paths_of(fixed)

    def filesystem(self, also_readable: list[str]) -> dict[str, list[str]]:
        """Return the `filesystem` section of a sandbox's settings."""
        writable = self._without_closed(self.writable)
        readable = self._without_closed([*self.readable, *self._always_needed(also_readable)])
        homes = _outermost(map(self.project.disk.real, (self.project.home, *HOME_FOLDERS)))
        hidden = [
            home
            for home in homes
            if home != "/" and os.path.isdir(home) and not _inside(home, readable)
        ]
        closed = [base for rule in self.closed if not rule.pattern for base in rule.bases]
        unwritable = [
            place
            for place in _outermost([*self.read_only, *closed, *self.own])
            if any(within(place, top) or within(top, place) for top in writable)
        ]
        shown: list[str] = []
        for place in readable:
            if _inside(place, hidden):
                shown += self._readable_parts(place, writable)
        opened = [*self.readable, *self.writable]
        spared = [at for at in self._spared() if _inside(at, opened)]
        return {
            "allowWrite": self._literal_only(writable),
            "denyWrite": self._literal_only(unwritable),
            "denyRead": list(dict.fromkeys([*hidden, *self._closed_patterns()])),
            "allowRead": self._literal_only([*self._without_closed(shown), *spared]),
        }

    def _always_needed(self, more: list[str]) -> list[str]:
        """Return the paths that commands need though no scope names it, such as PATH's folders."""
        project = self.project
        path = project.environ.get("PATH", "")
        places = [at for at in path.split(":") if at.startswith("/")]
        places += [*self.own, *(join(project.home, name) for name in GIT_SETTINGS)]
        if runtime := shutil.which("srt", path=path):  # It starts a helper of its own.
            places.append(join(parent(parent(project.disk.real(runtime))), "vendor"))
        home = project.disk.real(project.home)
        found = map(project.disk.real, [*filter(os.path.exists, places), *more])
        return [place for place in found if not within(home, place)]

    def _without_closed(self, places: list[str]) -> list[str]:
        """Return the outermost of `places` that no closed entry covers.

        In a scope a closed entry beats an opening. In a sandbox it is the other way round.
        """
        return _outermost(
            at for at in places if not any(rule.covers(at, False) for rule in self.closed)
        )

    def _readable_parts(self, place: str, writable: list[str]) -> Iterator[str]:
        """Yield `place`, or its parts if it holds a writable folder.

        On Linux, a folder that is opened to read is bound over the writable ones inside it.
        """
        if place in writable or not any(within(each, place) for each in writable):
            yield place
            return
        why = "holds a writable folder, so only what is in it now is readable"
        self.gaps.append(Gap(place, why))
        for name, kind in sorted(self.project.disk.children(place).items()):
            if kind != LINK:
                yield from self._readable_parts(join(place, name), writable)

    def _paths_of(self, rules: list[Rule]) -> list[str]:
        places: list[str] = []
        for rule in rules:
            if set(rule.pattern) <= {"**"}:
                places += rule.bases
            else:
                why = "is a pattern, so only what it matches now is covered"
                self.gaps.append(Gap(_named(rule), why))
                places += self._matches(rule)
        return places

    def _matches(self, rule: Rule) -> Iterator[str]:
        folders, seen = list(rule.bases), 0
        while folders:
            folder = folders.pop()
            for name, kind in sorted(self.project.disk.children(folder).items()):
                place, seen = join(folder, name), seen + 1
                if kind != LINK and rule.covers(place, False):
                    yield place
                elif kind == FOLDER and rule.reaches_into(place, False):
                    folders.append(place)
            if seen > MOST_NAMES:
                why = f"was searched for among only the first {MOST_NAMES:,} names"
                self.gaps.append(Gap(_named(rule), why))
                return

    def _spared(self) -> list[str]:
        """Return what a path in denyRead matches now, although no closed entry covers it."""
        disk, places = self.project.disk, list[str]()
        for rule in self.closed:
            if not isinstance(rule, ClosedRule) or not (rule.exceptions or rule.files_only):
                continue
            why = "has exceptions, which are only readable, and only if they are there now"
            self.gaps.append(Gap(_named(rule), why))
            denied = Rule(rule.name, rule.bases, rule.pattern)
            found = self._starts(denied)
            if any(disk.node(place).kind == FOLDER for place in found):
                found += [at for each in rule.exceptions for at in self._starts(each)]
            places += [at for at in found if denied.covers(at, False)]
        still_closed = {at for rule in self.closed for at in places if rule.covers(at, False)}
        return _outermost(at for at in places if at not in still_closed)

    def _starts(self, rule: Rule) -> list[str]:
        """Return the places that are there now and that a rule names, other than links."""
        disk, places = self.project.disk, list(rule.bases)
        if rule.pattern:
            places = []
            for top in (base for base in rule.bases if disk.find(base).kind == FOLDER):
                patterns = Patterns([rule], top, False)
                survey = Survey.of(disk, top, patterns.narrowed(Walk()))
                places += [join(top, relative) for relative, _ in patterns.covered(survey)]
        return [at for at in places if disk.find(at, follow=False).kind in (FILE, FOLDER)]

    def _closed_patterns(self) -> Iterator[str]:
        for rule in self.closed:
            if isinstance(rule, ClosedRule) and rule.load:
                why = "cannot be loaded without being read, so it stays closed"
                self.gaps.append(Gap(_named(rule), why))
            if rule.run:
                why = "cannot be run without being read, so it stays closed; to let it run, name it"
                self.gaps.append(Gap(_named(rule), f"{why} in sandbox.excludedCommands"))
            if rule.pattern and "/" in rule.bases:
                self.gaps.append(Gap(_named(rule), "starts with a pattern, which Linux skips"))
            elif rule.pattern:
                why = "on Linux covers only the files that are there when a command starts"
                self.gaps.append(Gap(_named(rule), why))
            for base in rule.bases:
                # Brackets cannot be escaped, but `?` matches them.
                whole = join(base, "/".join(rule.pattern)) if rule.pattern else base
                yield whole.replace("[", "?").replace("]", "?")

    def _literal_only(self, places: list[str]) -> list[str]:
        why = "has * ? [ or ] in its name, which the sandbox would take for a pattern"
        self.gaps += [Gap(place, why) for place in places if _PATTERN_SIGNS & set(place)]
        return [place for place in places if not _PATTERN_SIGNS & set(place)]


def _read_only(scope: Scope) -> list[Rule]:
    """Return the scope's own read-only rules. A sandbox cannot tell whether a person is present."""
    return [rule for rule in scope.read_only if rule.name != AUTORUN]


def _gaps_beyond_paths(scope: Scope) -> Iterator[Gap]:
    for entry in scope.refuse:
        kind = next(key for key in ("tool", "command", "pack") if key in entry)
        yield Gap(
            f"{entry['name']} {entry[kind]}", f"names a {kind}, and a sandbox knows only paths"
        )
    for rule in scope.read_only:
        if rule.generated:
            yield Gap(_named(rule), "is generated, so it stays writable for the program's sake")
    if scope.observing:
        yield Gap("mode observe", "has no counterpart: the sandbox enforces")
    if scope.refuses_unresolved:
        yield Gap("unresolved deny", "has no counterpart: the kernel sees the path that is opened")
    if any(rule.instead for rule in (*scope.closed, *_read_only(scope)) if rule.name != "process"):
        yield Gap("instead", "is not shown: a script just finds the file missing or read-only")
    yield Gap("outside", "is never written, but is hidden from reading only in home folders")


def _named(rule: Rule) -> str:
    return f"{rule.name} {rule.text}"


def _inside(place: str, folders: Iterable[str]) -> bool:
    return any(within(place, folder) for folder in folders)


def _outermost(places: Iterable[str]) -> list[str]:
    """Return `places` in order, without those that lie inside another."""
    kept: list[str] = []
    for place in sorted(places, key=lambda place: place.split("/")):
        if not _inside(place, kept[-1:]):
            kept.append(place)
    return kept


def _common(lists: list[list[str]]) -> list[str]:
    """Return the places that every one of `lists` covers."""
    return [
        place
        for places in lists
        for place in places
        if all(other is places or _inside(place, other) for other in lists)
    ]
