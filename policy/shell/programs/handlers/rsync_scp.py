"""Copies of which either end may be on another machine: rsync, scp and their kin."""

from __future__ import annotations

from ....access import DELETE, LIST, READ, WRITE, Walk
from ....fs.disk import FOLDER
from ....fs.gitignore import RsyncRules
from ....fs.paths import join
from .cp_mv import copy, name_in

TYPE_CHECKING = False
if TYPE_CHECKING:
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
    only_lists = len(operands) < 2 or given.has("-n", "--dry-run", "--list-only")
    sources, target = (operands, "") if len(operands) < 2 else (operands[:-1], operands[-1])
    for source in sources:
        name = "" if source.endswith("/") else name_in(source.rpartition(":")[2])
        walk = call.walk(source) if call.is_on("recursive") else None
        if walk:
            walk.filters = (RsyncRules(_rules(call), name),)
        if only_lists:
            for path in (source, target):
                if not _is_remote(path):
                    call.touch(LIST, path, walk=walk if path == source else None)
            continue
        has_folder = any(call.find(end).kind == FOLDER for end in (source, target))
        into = len(sources) > 1 or target.endswith("/") or has_folder
        landing = join(target, name) if into and name else target
        if walk and not _is_remote(target):
            _delete_extra_files(call, source, landing, walk)
        _send(call, source, landing, walk)


def _delete_extra_files(call: Invocation, source: str, landing: str, walk: Walk) -> None:
    """Judge `--delete`. It spares what is excluded, and the files that the source has too."""
    if any(option.startswith("--del") for option in call.given.options):
        from ....fs.filters import FilesAlsoIn

        excluded = () if call.given.has("--delete-excluded") else walk.filters
        spared = (*excluded, FilesAlsoIn(call.state.disk, call.real(source)))
        call.touch(DELETE, landing, walk=Walk(filters=spared))


def _send(call: Invocation, source: str, landing: str, walk: Walk | None) -> None:
    if call.given.has("--remove-source-files") and not _is_remote(source):
        call.touch(DELETE, source, walk=walk)
    follow = call.is_on("follow") or not call.given.has("-a", "-l")
    _transfer(call, source, landing, walk, follow=follow)


def _transfer(
    call: Invocation, source: str, target: str, walk: Walk | None, *, follow: bool
) -> None:
    from_here = source != "-" and not _is_remote(source)
    to_here = target != "-" and not _is_remote(target)
    if from_here and to_here:
        copy(call, source, target, walk, follow=follow)
    elif from_here:
        call.touch(READ, source, follow=follow, walk=walk)
    elif to_here:
        call.touch(WRITE, target)


def _is_remote(path: str) -> bool:
    return ":" in path.partition("/")[0] or (":" in path and not path.startswith(("/", ".", "~")))


def _rules(call: Invocation) -> list[tuple[bool, str]]:
    """rsync's patterns in order, each with whether it excludes."""
    rules: list[tuple[bool, str]] = []
    for option, value in call.given.items:
        if option in ("--exclude", "--include"):
            rules.append((option == "--exclude", value))
        elif option in ("-f", "--filter") and value[:2] in ("- ", "+ "):
            rules.append((value[0] == "-", value[2:]))
    return rules
