"""Patterns as `.gitignore` has them, for telling which files a search really opens."""

from __future__ import annotations

from ...common.text import without_bom
from ..access import WalkFilter
from .disk import read_text, repository
from .paths import glob_match, join, last_name, parent, prefix_lengths, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .disk import Disk

# ripgrep's file types, where the name is not simply the extension.
_TYPES = {
    "c": "*.c *.h",
    "config": "*.cfg *.conf *.config *.ini",
    "cpp": "*.cc *.cpp *.cxx *.h *.hh *.hpp",
    "csharp": "*.cs",
    "css": "*.css *.scss",
    "docker": "*Dockerfile*",
    "html": "*.htm *.html",
    "js": "*.js *.jsx *.cjs *.mjs *.vue",
    "kotlin": "*.kt *.kts",
    "make": "*akefile *.mk",
    "markdown": "*.md *.markdown *.mdx",
    "md": "*.md *.markdown *.mdx",
    "perl": "*.pl *.pm",
    "py": "*.py *.pyi",
    "python": "*.py *.pyi",
    "ruby": "*.rb Gemfile Rakefile",
    "rust": "*.rs",
    "sh": "*.sh *.bash *.zsh *.env .*rc .*profile",
    "tf": "*.tf *.tfvars *.tfvars.json",
    "ts": "*.ts *.tsx *.cts *.mts",
    "typescript": "*.ts *.tsx *.cts *.mts",
    "yaml": "*.yaml *.yml",
    "all": "*",
}


def fits(pattern: str, relative: str, is_folder: bool) -> bool:
    """Whether a pattern fits a path.

    One with no inner slash fits a name at any depth. One that ends in a slash fits only folders.
    """
    if pattern.endswith("/") and not is_folder:
        return False
    pattern = pattern.rstrip("/")
    if "/" not in pattern:
        return glob_match(pattern, last_name(relative))
    names, pieces = relative.split("/"), pattern.lstrip("/").split("/")
    if pieces[-1] == "**":
        pieces.append("*")
    return len(names) in prefix_lengths(pieces, names, globs=True)


def last_word(patterns: Sequence[str], relative: str, is_folder: bool) -> bool | None:
    """Whether the last pattern that fits is a plain one, without `!`. None if none fits."""
    for pattern in reversed(patterns):
        if fits(pattern.removeprefix("!"), relative, is_folder):
            return not pattern.startswith("!")
    return None


def pattern_lines(file: str) -> list[str]:
    """The lines of an ignore file that hold a pattern, as written. A missing file has none."""
    lines = without_bom(read_text(file)).replace("\r\n", "\n").split("\n")
    return [line for line in lines if line.strip("! /") and not line.startswith("#")]


def read_patterns(file: str) -> list[str]:
    """The patterns of an ignore file, as `fits` takes them."""
    return [line.rstrip() for line in pattern_lines(file)]


class IgnoreFiles(WalkFilter):
    """Skips what the ignore files in and above `top` name: `own_files` first, then git's."""

    __slots__ = ("_names", "_patterns", "_root", "disk", "own_files", "top")

    def __init__(self, disk: Disk, top: str, own_files: Sequence[str] = ()) -> None:
        self.disk = disk
        self.top = top
        self.own_files = own_files
        self._root = repository(disk, top)
        self._names = [*own_files, ".gitignore"] if self._root else own_files
        self._patterns: dict[str, list[str]] = {}

    def skips(self, relative: str, is_folder: bool) -> bool:
        root, names = self._root, self._names
        place = folder = join(self.top, relative)
        while folder != "/" and within(parent(folder), root or self.top):
            folder = parent(folder)
            inner = place[len(folder) :].lstrip("/")
            for name in (*names, ".git/info/exclude") if folder == root else names:
                word = last_word(self._patterns_of(join(folder, name)), inner, is_folder)
                if word is not None:
                    return word
        return False

    def _patterns_of(self, file: str) -> list[str]:
        if file not in self._patterns:
            # A file that this very command has rewritten no longer says what the disk does.
            self._patterns[file] = [] if self.disk.is_changed(file) else read_patterns(file)
        return self._patterns[file]


class RipgrepRules(WalkFilter):
    """Skips what ripgrep does below `top`. Globs come first, then ignore files, then types."""

    __slots__ = ("_only_globs", "globs", "hidden", "ignore_files", "type_globs", "under")

    def __init__(
        self,
        disk: Disk,
        top: str,
        cwd: str,
        *,
        globs: Sequence[str],
        types: Sequence[str],
        hidden: bool,
        ignore_files: bool,
    ) -> None:
        self.globs = globs
        self.under = top[len(cwd) :].strip("/") if within(top, cwd) else top.strip("/")
        self.type_globs = [glob for name in types for glob in _TYPES.get(name, f"*.{name}").split()]
        self.hidden = hidden
        own_files = (".rgignore", ".ignore")
        self.ignore_files = IgnoreFiles(disk, top, own_files) if ignore_files else None
        self._only_globs = any(not glob.startswith("!") for glob in globs)

    def skips(self, relative: str, is_folder: bool) -> bool:
        wanted = last_word(self.globs, f"{self.under}/{relative}".lstrip("/"), is_folder)
        if wanted is not None or (self._only_globs and not is_folder):
            return not wanted
        if self.ignore_files and self.ignore_files.skips(relative, is_folder):
            return True
        if self.type_globs and not is_folder:
            return not last_word(self.type_globs, relative, False)
        return not self.hidden and last_name(relative).startswith(".")


class RsyncRules(WalkFilter):
    """`rules` holds (whether it excludes, pattern), and the first that fits decides.

    `name` is the top folder's name in the transfer; empty if only its contents are sent.
    """

    __slots__ = ("name", "rules")

    def __init__(self, rules: list[tuple[bool, str]], name: str) -> None:
        self.rules = rules
        self.name = name

    def skips(self, relative: str, is_folder: bool) -> bool:
        path = relative if self.name in ("", ".") else f"{self.name}/{relative}"
        for excludes, pattern in self.rules:
            at_any_depth = "/" in pattern.rstrip("/") and not pattern.startswith("/")
            if fits(f"**/{pattern}" if at_any_depth else pattern, path, is_folder):
                return excludes
        return False


class ToolGlobs(WalkFilter):
    """Skips what is `excluded` and, if there are `included` patterns, the files that fit none."""

    __slots__ = ("excluded", "included")

    def __init__(self, included: list[str], excluded: list[str]) -> None:
        self.included = included
        self.excluded = excluded

    def skips(self, relative: str, is_folder: bool) -> bool:
        if self.included and not is_folder and not last_word(self.included, relative, False):
            return True
        return bool(last_word(self.excluded, relative, is_folder))
