"""Glob and Grep. Both run ripgrep, and get their paths and patterns raw."""

from __future__ import annotations

from os.path import normpath

from ..access import LIST, READ, Access, Exclusion, Walk
from ..errors import ShellError
from ..fs.gitignore import RipgrepRules
from ..fs.paths import expand_home, join, parent
from ..shell.expand.braces import expand_braces
from ..shell.expand.globs import expand_glob, has_wildcard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..effects import Effects
    from ..project import Project
    from .call import Call


def grep(call: Call, project: Project, effects: Effects) -> None:
    """Add the recursive read that a Grep call makes."""
    path = call.tidy(call.text("path", "."), project)
    words: list[str] = []
    for word in call.text("glob", "").split():
        words += [word] if "{" in word else word.split(",")  # In braces, a comma divides no globs.
    kind = call.text("type", "")
    rules = RipgrepRules(
        project.disk,
        project.disk.real(path),
        project.disk.real(call.cwd),
        globs=[*(glob for word in words for glob in _alternatives(word, effects)), "!.git"],
        types=[kind] if kind else [],
        hidden=True,
        ignore_files=True,
        environ=project.environ,
    )
    exclusion = Exclusion(words, ["!{name}"], at=len(words), tool="Grep")
    walk = Walk(filters=[rules], exclusion=exclusion)
    effects.add(Access(READ, path, call.cwd, project.disk, walk=walk))


def glob(call: Call, project: Project, effects: Effects) -> None:
    """Add the listings that a Glob call makes."""
    folder = call.tidy(call.text("path", "."), project)
    for pattern in _alternatives(call.text("pattern"), effects):
        _glob_one(expand_home(pattern, project.home), folder, project, effects)


def _glob_one(pattern: str, folder: str, project: Project, effects: Effects) -> None:
    disk = project.disk
    pieces = pattern.split("/")
    fixed = next((n for n, piece in enumerate(pieces) if has_wildcard(piece)), len(pieces) - 1)
    start = join(folder, "".join(piece + "/" for piece in pieces[:fixed]))
    rest = "/".join(pieces[fixed:])
    # ripgrep fits a pattern with no slash at any depth.
    anchored = f"/{rest}" if "/" in pattern else rest
    walk = Walk(sought=anchored)
    instead = "Search a folder that does not hold it, or use a narrower pattern."
    for top in dict.fromkeys((normpath(start), start)):  # Either reading of `link/..`.
        effects.add(Access(LIST, top, folder, disk))
        effects.add(Access(LIST, top, folder, disk, walk=walk, instead=instead))
    if "**" not in rest and "/" in rest:
        for match in expand_glob(rest, disk.real(start), disk, effects):
            effects.add(Access(LIST, parent(join(start, match)), folder, disk))


def _alternatives(pattern: str, effects: Effects) -> list[str]:
    """Return the patterns that braces expand to. With too many, the call is marked unread."""
    try:
        return ["".join(pieces) for pieces in expand_braces(list(pattern))]
    except ShellError as error:
        effects.unread = error
        return []
