"""A scope as settings for the kernel's sandbox: Claude Code's own, or sandbox-runtime.

Both take four lists of paths. Writing is refused except in allowWrite, less denyWrite. Reading is
allowed except in denyRead, less allowRead. Where the lists cannot say what a rule says, they come
as near as they can, and the rule is reported as a gap.
"""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...policy import accepted
from ...policy.fs.disk import FOLDER, LINK
from ...policy.fs.paths import join, parent, within
from ...policy.project import Project
from ...policy.scope.builtin import PROCESS_SECRETS, client_folder
from ...policy.scope.path_rule import Rule
from ...policy.scope.scope import Scope

HOME_FOLDERS = ("/home", "/Users")
# What git reads by itself, which the guard never sees it do.
GIT_SETTINGS = (".gitconfig", ".config/git/config", ".config/git/ignore", ".config/git/attributes")
MOST_NAMES = 200_000  # Looked at in the search for what one pattern matches.
_PATTERN_SIGNS = frozenset("*?[]")


@dataclass(frozen=True)
class Gap:
    rule: str
    why: str


@dataclass(frozen=True)
class Export:
    claude_code: dict[str, Any]
    runtime: dict[str, Any]
    not_expressed: list[Gap]


def runtime_settings(project: Project, agent: str | None) -> dict[str, Any]:
    """What `srt --settings FILE` takes. The network is closed."""
    return export(project, agent).runtime


def export(project: Project, agent: str | None, domains: Sequence[str] = ()) -> Export:
    """Settings for the policy in force, so a drifted scope file only tightens them."""
    lists = _Lists(project, accepted.load(project, agent).scopes)
    sandbox = {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        # Its default would approve every sandboxed command, and hedgerow never allows.
        "autoAllowBashIfSandboxed": False,
        "filesystem": lists.filesystem([join(client_folder(project), "shell-snapshots")]),
        "network": {"allowedDomains": list(domains)},
    }
    runtime = {
        "filesystem": lists.filesystem([]),
        "network": {"allowedDomains": list(domains), "deniedDomains": []},
    }
    if not domains:
        why = "is no part of a scope, and no domain is allowed; name them with --allow-domain"
        lists.gaps.append(Gap("network", why))
    return Export({"sandbox": sandbox}, runtime, list(dict.fromkeys(lists.gaps)))


class _Lists:
    def __init__(self, project: Project, scopes: list[Scope]) -> None:
        self.project = project
        self.gaps = [gap for scope in scopes for gap in _beyond_paths(scope)]
        self.closed = [r for scope in scopes for r in scope.closed if r not in PROCESS_SECRETS]
        self.writable = _common([self._places(scope.write) for scope in scopes])
        self.readable = _common([self._places(s.write + s.read + s.read_only) for s in scopes])
        self.own = scopes[0].own.bases
        self.read_only = self._places([rule for scope in scopes for rule in scope.read_only])

    def filesystem(self, also_readable: list[str]) -> dict[str, list[str]]:
        writable = self._open(self.writable)
        readable = self._open([*self.readable, *self._unnamed(also_readable)])
        homes = _outermost(map(self.project.disk.real, (self.project.home, *HOME_FOLDERS)))
        hidden = [
            home
            for home in homes
            if home != "/" and os.path.isdir(home) and not _inside(home, readable)
        ]
        shut = [base for rule in self.closed if not rule.pattern for base in rule.bases]
        fixed = [
            place
            for place in _outermost([*self.read_only, *shut, *self.own])
            if any(within(place, top) or within(top, place) for top in writable)
        ]
        shown = [
            part for at in readable if _inside(at, hidden) for part in self._around(at, writable)
        ]
        return {
            "allowWrite": self._literal(writable),
            "denyWrite": self._literal(fixed),
            "denyRead": list(dict.fromkeys([*hidden, *self._closed_patterns()])),
            "allowRead": self._literal(self._open(shown)),
        }

    def _unnamed(self, more: list[str]) -> list[str]:
        """What commands need though no scope names it, the runtime's own helper included."""
        project = self.project
        path = project.environ.get("PATH", "")
        places = [at for at in path.split(":") if at.startswith("/")]
        places += [*self.own, *(join(project.home, name) for name in GIT_SETTINGS)]
        if runtime := shutil.which("srt", path=path):
            places.append(join(parent(parent(project.disk.real(runtime))), "vendor"))
        home = project.disk.real(project.home)
        found = map(project.disk.real, [*filter(os.path.exists, places), *more])
        return [place for place in found if not within(home, place)]

    def _open(self, places: list[str]) -> list[str]:
        """In a scope a closed entry beats an opening. In a sandbox it is the other way round."""
        return _outermost(
            at for at in places if not any(rule.covers(at, False) for rule in self.closed)
        )

    def _around(self, place: str, writable: list[str]) -> Iterator[str]:
        """On Linux, a folder that is opened to read is bound over the writable ones inside it."""
        if place in writable or not any(within(each, place) for each in writable):
            yield place
            return
        why = "holds a writable folder, so only what is in it now is readable"
        self.gaps.append(Gap(place, why))
        for name, kind in sorted(self.project.disk.children(place).items()):
            if kind != LINK:
                yield from self._around(join(place, name), writable)

    def _places(self, rules: list[Rule]) -> list[str]:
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

    def _closed_patterns(self) -> Iterator[str]:
        for rule in self.closed:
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

    def _literal(self, places: list[str]) -> list[str]:
        why = "has * ? [ or ] in its name, which the sandbox would take for a pattern"
        self.gaps += [Gap(place, why) for place in places if _PATTERN_SIGNS & set(place)]
        return [place for place in places if not _PATTERN_SIGNS & set(place)]


def _beyond_paths(scope: Scope) -> Iterator[Gap]:
    for entry in scope.refuse:
        kind = "tool" if "tool" in entry else "command"
        yield Gap(
            f"{entry['name']} {entry[kind]}", f"names a {kind}, and a sandbox knows only paths"
        )
    if scope.observing:
        yield Gap("mode observe", "has no counterpart: the sandbox enforces")
    if scope.strict:
        yield Gap("unresolved deny", "has no counterpart: the kernel sees the path that is opened")
    if any(rule.instead for rule in (*scope.closed, *scope.read_only) if rule.name != "process"):
        yield Gap("instead", "is not shown: a script just finds the file missing or read-only")
    yield Gap("outside", "is never written, but is hidden from reading only in home folders")


def _named(rule: Rule) -> str:
    return f"{rule.name} {rule.text}"


def _inside(place: str, folders: Iterable[str]) -> bool:
    return any(within(place, folder) for folder in folders)


def _outermost(places: Iterable[str]) -> list[str]:
    """In order, without those that lie inside another."""
    kept: list[str] = []
    for place in sorted(places, key=lambda place: place.split("/")):
        if not _inside(place, kept[-1:]):
            kept.append(place)
    return kept


def _common(lists: list[list[str]]) -> list[str]:
    """The places that every list covers."""
    return [
        place
        for places in lists
        for place in places
        if all(other is places or _inside(place, other) for other in lists)
    ]
