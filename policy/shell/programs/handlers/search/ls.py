"""`ls`, `tree` and `fd`."""

from __future__ import annotations

from .....fs.disk import FOLDER
from .....fs.paths import UNKNOWN, is_known, join

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .....access import Walk
    from ...invocation import Invocation


def ls(call: Invocation) -> None:
    given = call.given
    paths = given.operands or ["."]
    shows_hidden = given.has("-a", "-A", "--all", "--almost-all")
    only_names = given.has("-d", "--directory")
    # In a long listing, a link that is named is shown and not followed.
    follow = not given.has("-l", "-F", "-g", "-o", "-n") or given.has("-L", "-H")
    for path in () if only_names else paths:
        walk = _visible(call.walk(path), shows_hidden) if given.has("-R", "--recursive") else None
        if walk:
            walk.follow = given.has("-L")
        call.look_in(path, walk, follow=follow)
    prints_more_than_names = given.has("-l", "-R", "-g", "-o", "-n", "-s", "-i", "-F", "-m")
    if prints_more_than_names or not is_known("".join(paths)):
        return
    disk, cwd = call.state.disk, call.cwd

    def names() -> str:
        found: list[str] = []
        for path in paths:
            if only_names or disk.find(path, cwd).kind != FOLDER:
                found.append(path)
            else:
                inside = sorted(disk.children(disk.real(path, cwd)))
                # An earlier program may have filled a folder that is empty now.
                found += [name for name in inside if shows_hidden or name[0] != "."] or [UNKNOWN]
        return "".join(name + "\n" for name in found)

    call.state.print(names)


def tree(call: Invocation) -> None:
    call.use_options()
    for path in call.given.operands or ["."]:
        walk = _visible(call.walk(path), call.given.has("-a"))
        walk.depth = depth(call.given.last("-L"), walk.depth)
        call.look_in(path, walk)


def fd(call: Invocation) -> None:
    from .....fs.gitignore import IgnoreFiles
    from ...notation import read_arguments

    words = call.words[1:]
    execs = ("-x", "--exec", "-X", "--exec-batch")
    cut = next((n for n, word in enumerate(words) if word in execs), len(words))
    given = call.given = read_arguments(call.row, words[:cut])
    for path in given.operands[1:] or ["."]:
        walk = _visible(call.walk(path), given.has("-H", "--hidden", "-u"))
        walk.depth = depth(given.last("-d", "--max-depth"), walk.depth)
        if not given.has("-I", "--no-ignore", "-u"):
            state, own_files = call.state, (".fdignore", ".ignore")
            ignored = IgnoreFiles(state.disk, call.real(path), own_files, environ=state.environ)
            walk.filters += (ignored,)
        call.look_in(path, walk)
        command, found = words[cut + 1 :], join(path, UNKNOWN)
        if command:
            appended = [] if "{}" in command else [found]
            call.run([word.replace("{}", found) for word in command] + appended)
        else:
            call.state.print(found + "\n")


def depth(text: str, otherwise: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 5 else otherwise


def _visible(walk: Walk, shows_hidden: bool) -> Walk:
    if not shows_hidden:
        from .....fs.filters import HiddenNames

        walk.filters += (HiddenNames(),)
    return walk
