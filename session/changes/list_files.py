"""List the files below a path, leaving out what git ignores."""

import os
import stat
import tempfile
from collections.abc import Callable, Collection, Iterator

from ...common.errors import HedgerowError
from ...common.git import git, lines
from ...common.text import without_bom
from ...policy.fs.disk import Disk, read_text, repository
from ...policy.fs.paths import join, last_name, parent, within

# Running a project's tests writes these, whether or not the project has an ignore file.
_CACHES = frozenset(
    (
        *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".coverage"),
        *(".eslintcache", ".phpunit.cache", ".phpunit.result.cache", ".DS_Store"),
    )
)
# The parts of a `.git` folder that fetching and committing leave alone.
_GIT_SETUP = ("config", "hooks")

Found = Iterator[tuple[str, os.stat_result]]


class ListingError(HedgerowError):
    """The files below a path cannot all be listed. The message says why."""


class Finder:
    """Lists files by git where there is a repository, and by walking where there is none.

    skipped  folders that are never entered
    loose    folders that the repository around them ignores, and that are therefore walked
    rules    for each repository, the ignore rules to use in the place of its present ones
    learn    whether a repository that `rules` lacks is added to it, or walked
    """

    def __init__(
        self,
        skipped: Collection[str],
        loose: Collection[str],
        rules: dict[str, str] | None = None,
        *,
        learn: bool = False,
    ) -> None:
        self.repositories: set[str] = set()
        self._skipped, self._loose, self._rules, self._learn = skipped, loose, rules, learn
        self._disk = Disk()

    def files(self, path: str, enter: Callable[[str], bool] = lambda _: True) -> Found:
        """Links are listed and not followed. A walk enters only the folders that `enter` wants."""
        if (status := status_of(path)) is None:
            return
        is_folder = stat.S_ISDIR(status.st_mode)
        top = repository(self._disk, path if is_folder else parent(path))
        ignored = any(within(path, at) and not within(top or "/", at) for at in self._loose)
        if last_name(path) == ".git" and is_folder:
            pending = [join(path, name) for name in _GIT_SETUP]
        elif top is None or ignored or "/.git/" in path:
            pending = [path]
        else:
            listed = self._by_git(top, path)
            pending = [path] if listed is None else listed
        while pending:
            place = pending.pop()
            if (status := status_of(place)) is None:
                continue
            if not stat.S_ISDIR(status.st_mode):
                yield place, status
            elif place not in self._skipped and enter(place):
                pending += self._inside(place)

    def _inside(self, folder: str) -> list[str]:
        try:
            names = os.listdir(folder)
        except OSError:
            return []  # Its files then count as removed, if they were there before.
        if ".git" in names and (listed := self._by_git(folder, folder)) is not None:
            # A submodule whose index names itself would otherwise be entered for ever.
            return [place for place in listed if place != folder]
        return [join(folder, name) for name in names if name not in _CACHES and name != ".git"]

    def _by_git(self, top: str, path: str) -> list[str] | None:
        command = ("ls-files", "-z", "--cached", "--others")
        only = ("--", f":(literal){path}")
        if self._rules is None:
            names = git(top, *command, "--exclude-standard", *only)
        else:
            if self._learn and top not in self._rules and (found := _ignore_rules(top)) is not None:
                self._rules[top] = found
            if top not in self._rules:
                return None
            with tempfile.NamedTemporaryFile() as file:
                file.write(os.fsencode(self._rules[top]))
                file.flush()
                names = git(top, *command, f"--exclude-from={file.name}", *only)
            if names is None:
                raise ListingError(f"git can no longer read the repository in {top}")
        if names is None:
            return None
        self.repositories.add(top)
        skipped = tuple(f"{at}/" for at in self._skipped if within(at, path) and at != path)
        kept = names.split("\0")[:-1]
        if any(cache in names for cache in _CACHES):
            kept = [name for name in kept if _CACHES.isdisjoint(name.split("/"))]
        start = join(top, "")
        places = [start + name.rstrip("/") for name in kept]
        return [place for place in places if not place.startswith(skipped)]


def status_of(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def is_loose(folder: str) -> bool:
    """As a project is in a home folder whose dotfiles repository ignores `*`."""
    top = repository(Disk(), folder)
    if top is None or top == folder:
        return False
    return git(top, "check-ignore", "--no-index", "--quiet", "--", folder) is not None


def _ignore_rules(top: str) -> str | None:
    """All of a repository's ignore files as one, so that a later edit of them hides nothing."""
    pattern = ":(glob)**/.gitignore"
    names = git(top, "ls-files", "-zco", "--exclude-standard", "-x", "!.gitignore", "--", pattern)
    if names is None:
        return None
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    shared = lines(top, "config", "--path", "core.excludesFile") or [f"{config}/git/ignore"]
    shared += lines(top, "rev-parse", "--git-path", "info/exclude")
    rules = [rule for file in shared for rule in _rules_in(join(top, file))]
    for name in sorted(names.split("\0")[:-1], key=lambda name: name.count("/")):
        folder = parent(f"/{name}").rstrip("/")
        folder = "".join(f"\\{c}" if c in "\\*?[" else c for c in folder)
        for rule in _rules_in(join(top, name)):
            sign, pattern = ("!", rule[1:]) if rule.startswith("!") else ("", rule)
            depth = "" if "/" in pattern.rstrip("/ ") else "**/"
            rules.append(f"{sign}{folder}/{depth}{pattern.removeprefix('/')}")
    return "".join(f"{rule}\n" for rule in rules)


def _rules_in(file: str) -> list[str]:
    text = without_bom(read_text(file)).replace("\r\n", "\n")
    return [line for line in text.split("\n") if line.strip("! /") and not line.startswith("#")]
