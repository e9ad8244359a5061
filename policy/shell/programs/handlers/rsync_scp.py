"""Copies of which either end may be on another machine: rsync, scp and their kin."""

from __future__ import annotations

from ....access import DELETE, LIST, READ, WRITE, Walk
from ....fs.disk import FOLDER, MISSING
from ....fs.gitignore import fits
from ....fs.paths import join
from .cp_mv import copy, name_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..invocation import Invocation


def scp(call: Invocation) -> None:
    call.use_options()
    *sources, target = call.given.operands or [""]
    for source in sources:
        walk = call.walk(source) if call.is_on("recursive") else None
        into = call.find(target).kind == FOLDER or target.endswith("/")
        name = name_in(source.rpartition(":")[2])
        _transfer(call, source, join(target, name) if into else target, walk, follow=True)


def rsync(call: Invocation) -> None:
    call.use_options()
    given = call.given
    operands = given.operands
    listing = len(operands) < 2 or given.has("-n", "--dry-run", "--list-only")
    sources, target = operands[:-1] or operands, "".join(operands[-1:])
    for source in sources:
        name = "" if source.endswith("/") else name_in(source.rpartition(":")[2])
        walk = call.walk(source) if call.is_on("recursive") else None
        if walk:
            walk.skips = _filtered(call, name)
        if listing:
            for path in (source, target) if len(operands) > 1 else (source,):
                if not _is_remote(path):
                    call.touch(LIST, path, walk=walk if path == source else None)
            continue
        into = (
            len(sources) > 1
            or target.endswith("/")
            or FOLDER in (call.find(p).kind for p in (source, target))
        )
        landing = join(target, name) if into and name else target
        if walk and not _is_remote(target) and any(o.startswith("--del") for o, _ in given.items):
            call.touch(DELETE, landing, walk=Walk(skips=_kept(call, source, walk)))
        if given.has("--remove-source-files") and not _is_remote(source):
            call.touch(DELETE, source, walk=walk)
        _transfer(
            call, source, landing, walk, follow=call.is_on("follow") or not given.has("-a", "-l")
        )


def _transfer(
    call: Invocation, source: str, target: str, walk: Walk | None, *, follow: bool
) -> None:
    here = [not _is_remote(end) and end != "-" for end in (source, target)]
    if all(here):
        copy(call, source, target, walk, follow=follow)
    elif here[0]:
        call.touch(READ, source, follow=follow, walk=walk)
    elif here[1]:
        call.touch(WRITE, target)


def _is_remote(path: str) -> bool:
    return ":" in path.partition("/")[0] or (":" in path and not path.startswith(("/", ".", "~")))


def _filtered(call: Invocation, top: str) -> Callable[[str, bool], bool]:
    """rsync's first rule that fits decides."""
    rules: list[tuple[bool, str]] = []
    for option, value in call.given.items:
        if option in ("--exclude", "--include"):
            rules.append((option == "--exclude", value))
        elif option in ("-f", "--filter") and value[:2] in ("- ", "+ "):
            rules.append((value[0] == "-", value[2:]))

    def skips(relative: str, is_folder: bool) -> bool:
        path = f"{top}/{relative}" if top not in ("", ".") else relative
        for excludes, pattern in rules:
            floating = "/" in pattern.rstrip("/") and not pattern.startswith("/")
            if fits(f"**/{pattern}" if floating else pattern, path, is_folder):
                return excludes
        return False

    return skips


def _kept(call: Invocation, source: str, walk: Walk) -> Callable[[str, bool], bool]:
    """What `--delete` spares: what is excluded, and the files that the source has too."""
    disk, top = call.state.disk, call.real(source)
    spares_excluded = not call.given.has("--delete-excluded")

    def skips(relative: str, is_folder: bool) -> bool:
        if spares_excluded and walk.skips and walk.skips(relative, is_folder):
            return True
        return not is_folder and disk.find(relative, top, follow=False).kind != MISSING

    return skips
