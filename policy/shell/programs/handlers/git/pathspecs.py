"""The files that git's pathspecs match, and the subcommands that search, list or stage them."""

from __future__ import annotations

from .....access import READ, Walk
from .....fs.disk import FOLDER, MISSING
from .....fs.paths import UNKNOWN
from .commands import tree_top

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ...invocation import Invocation


def grep(call: Invocation) -> None:
    from .....access import Exclusion

    call.use_options()
    given = call.given
    words = given.operands if call.is_on("given") else given.operands[1:]
    specs = given.after_dashes or [
        word for word in words if call.find(word).kind != MISSING or "*" in word
    ]
    searches_ignored = given.has("--no-index", "--no-exclude-standard")
    walk = _matching(call, specs, ignored=searches_ignored and not given.has("--exclude-standard"))
    command = ["git", *call.words]
    first = [] if specs or "--" in command else ["--"]
    walk.exclusion = Exclusion(command, [":!{path}"], at=len(command), first=first)
    for spec in specs:
        call.touch(READ, spec, follow=False)
    call.touch(READ, ".", walk=walk)


def ls_files(call: Invocation) -> None:
    call.use_options()
    given = call.given
    if all(option in ("", "-z", "-c", "--cached") for option, _ in given.items):
        files, end = _files(call, given.operands), "\0" if given.has("-z") else "\n"
        call.state.print(lambda: "".join(name + end for name in files()))


def add(call: Invocation) -> None:
    call.use_options()
    call.use_operands()
    if not call.given.has("-u", "--update", "-n", "--dry-run"):
        call.shell.staged = call.shell.staged + places_of(call, call.given.operands)


def places_of(call: Invocation, specs: list[str]) -> list[str]:
    """The resolved places that pathspecs cover. With none, it is the whole tree."""
    top = tree_top(call) or call.cwd
    return [top if spec[:1] == ":" else call.real(spec) for spec in with_matches(call, specs)] or [
        top
    ]


def with_matches(call: Invocation, specs: list[str]) -> list[str]:
    """The pathspecs, and the files that git itself finds for those with a wildcard."""
    patterns = [spec for spec in specs if spec[:1] != ":" and any(c in spec for c in "*?[")]
    return specs + (_files(call, patterns)() if patterns else [])


def _files(call: Invocation, specs: list[str]) -> Callable[[], list[str]]:
    """A function that lists git's files, which are taken to be all that are not ignored."""
    from .....fs.walk import Allowance, entries
    from ....limits import MAX_MATCHES

    disk, top, walk = call.state.disk, call.cwd, _matching(call, specs, ignored=False)

    def names() -> list[str]:
        allowance = Allowance()
        files = [
            folder + name
            for folder, name, kind in entries(disk, top, walk, allowance, lambda _: True)
            if kind != FOLDER and not walk.skips(folder + name, False)
        ]
        if allowance.spent or len(files) > MAX_MATCHES:
            return [*files[:MAX_MATCHES], UNKNOWN]
        return files

    return names


def unignored(call: Invocation, path: str) -> Walk:
    """A walk of the files below `path` that are not ignored."""
    from .....fs.gitignore import IgnoreFiles

    return Walk(filters=[IgnoreFiles(call.state.disk, call.real(path))])


def _matching(call: Invocation, specs: list[str], *, ignored: bool) -> Walk:
    """A walk of what pathspecs match below the working folder, with `ignored` files or without."""
    from .....fs.filters import Pathspecs

    walk = Walk(filters=[Pathspecs(specs, call.state.disk, call.cwd)])
    if not ignored:
        walk.filters += unignored(call, ".").filters
    return walk
