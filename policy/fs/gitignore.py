"""Patterns as `.gitignore` has them, for telling which files a search really opens."""

from __future__ import annotations

from ...common.text import without_bom
from ..project import read_text, repository
from .paths import glob_match, join, last_name, parent, prefix_lengths, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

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
    """A pattern with no inner slash fits a name at any depth; one that ends in a slash, folders."""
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


def ignored_by(disk: Disk, top: str, own_files: Sequence[str] = ()) -> Callable[[str, bool], bool]:
    """A test of paths relative to `top` against the ignore files in and above it."""
    root = repository(disk, top)
    files = [*own_files, ".gitignore"] if root else own_files
    known: dict[str, list[str]] = {}

    def patterns(file: str) -> list[str]:
        if file not in known:
            # A file that this very command has rewritten no longer says what the disk does.
            changed = disk.is_changed(file)
            lines = [] if changed else without_bom(read_text(file)).splitlines()
            known[file] = [line.rstrip() for line in lines if line.strip() and line[0] != "#"]
        return known[file]

    def ignored(relative: str, is_folder: bool) -> bool:
        place = folder = join(top, relative)
        while folder != "/" and within(parent(folder), root or top):
            folder = parent(folder)
            for name in (*files, ".git/info/exclude") if folder == root else files:
                inner = place[len(folder) :].lstrip("/")
                word = last_word(patterns(join(folder, name)), inner, is_folder)
                if word is not None:
                    return word
        return False

    return ignored


def ripgrep_skips(
    disk: Disk,
    top: str,
    cwd: str,
    *,
    globs: Sequence[str],
    types: Sequence[str],
    hidden: bool,
    ignore_files: bool,
) -> Callable[[str, bool], bool]:
    """What ripgrep leaves out below `top`. Globs come first, then ignore files, then types."""
    ignored = ignored_by(disk, top, (".rgignore", ".ignore")) if ignore_files else None
    only = any(not glob.startswith("!") for glob in globs)
    typed = [pattern for name in types for pattern in _TYPES.get(name, f"*.{name}").split()]
    prefix = top[len(cwd) :].strip("/") if within(top, cwd) else top.strip("/")

    def skips(relative: str, is_folder: bool) -> bool:
        wanted = last_word(globs, f"{prefix}/{relative}".lstrip("/"), is_folder)
        if wanted is not None or (only and not is_folder):
            return not wanted
        if ignored and ignored(relative, is_folder):
            return True
        if typed and not is_folder:
            return not last_word(typed, relative, False)
        return not hidden and last_name(relative).startswith(".")

    return skips
