"""Archivers and compressors. We never open an archive, so what it unpacks to is unresolved."""

from __future__ import annotations

from ....access import DELETE, READ, WRITE, Walk
from ....fs.disk import FILE, FOLDER
from ....fs.paths import UNKNOWN, join, last_name
from ...redirects import leave_file
from ..notation import read_arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..invocation import Invocation

# An archive that this command makes is remembered as this mark and its members' names.
_MEMBERS = UNKNOWN + "archive\0"
_SUFFIXES = {"gz": ".gz", "pi": ".gz", "bz": ".bz2", "xz": ".xz", "zs": ".zst", "br": ".br"}


def tar(call: Invocation) -> None:
    call.words = _with_dashes(call)
    given = call.given = read_arguments(call.row, call.words[1:])
    call.use_options()
    archive = given.last("-f", "--file")
    packs = given.has("-c", "-r", "-u", "--create", "--append", "--update")
    unpacks = given.has("-x", "--extract", "--get") and not given.has("-O", "--to-stdout")
    call.use("write" if packs or given.has("--delete") else "read", archive)
    archive = join(call.cwd, archive) if archive not in ("", "-") else ""
    members: list[str] = []
    excluded: list[str] = []
    start = call.cwd
    for option, value in given.items:  # Each -C, and each exclusion, holds for the names after it.
        if option in ("-C", "--directory"):
            call.use("enter", value)
        elif option in ("", "--add-file", "-T", "--files-from"):
            names = [value] if option in ("", "--add-file") else _names_in(call, value)
            for name in filter(None, names):
                members.append(name)
                if packs:
                    _add_to_tar(call, name, excluded)
        else:
            excluded += _tar_patterns(call, option, value, start)
    if packs and archive:
        leave_file(call.state, archive, _MEMBERS + "\0".join(members))
    if unpacks:
        renames = given.has("--strip-components", "--transform")
        folder = given.last("--one-top-level") or "."
        _unpack(call, folder, [] if renames else members or _members(call, archive))


def _tar_patterns(call: Invocation, option: str, value: str, cwd: str) -> list[str]:
    """The patterns that one of tar's options excludes. One that ends in a slash fits nothing."""
    patterns: list[str] = []
    if option == "--exclude":
        patterns = [value]
    elif option in ("-X", "--exclude-from"):
        patterns = call.lines_of(value if value == "-" else join(cwd, value)) or []
    elif option == "--exclude-vcs":
        patterns = [".git", ".gitignore", ".hg", ".svn"]
    elif option == "--checkpoint-action" and value.startswith("exec="):
        call.use("shell", value.removeprefix("exec="))
    # These change how patterns fit, so that one may leave out less than it seems to.
    if call.given.has("--anchored", "--no-wildcards", "--no-wildcards-match-slash"):
        return [pattern for pattern in patterns if pattern.startswith("./") and "*" not in pattern]
    return [pattern for pattern in patterns if not pattern.endswith("/")]


def _with_dashes(call: Invocation) -> list[str]:
    """tar's words, with the old style `cf FILE` written as `-c -f FILE`."""
    program, *words = call.words
    if not words or words[0].startswith("-"):
        return call.words
    letters, *rest = words
    options: list[str] = []
    for letter in letters:
        options.append(f"-{letter}")
        if f"-{letter}" in call.row.takes and rest:
            options.append(rest.pop(0))
    return [program, *options, *rest]


def _names_in(call: Invocation, file: str) -> list[str]:
    call.use("read", file)
    return call.text_of(file).replace("\0", "\n").split("\n")


def _add_to_tar(call: Invocation, name: str, excluded: list[str]) -> None:
    from ....fs.filters import GnuExcludes

    files = call.given.all("--exclude-ignore-recursive")
    if call.given.has("--exclude-vcs-ignores"):
        files.append(".gitignore")
    for file in files:  # tar does not take a slash as git does, so only plain names are trusted.
        excluded = excluded + [x for x in call.lines_of(join(name, file)) or [] if "/" not in x]
    walk = None if call.given.has("--no-recursion") else call.walk(name)
    if walk:
        walk.filters = (GnuExcludes(list(excluded), name),) if excluded else ()
    call.touch(READ, name, follow=call.is_on("follow"), walk=walk)
    if call.given.has("--remove-files"):
        call.touch(DELETE, name, follow=False, walk=walk)


def zip_up(call: Invocation) -> None:
    from ....access import Exclusion
    from ....fs.filters import ZipExcludes

    words = call.words[1:]
    cut = next((n for n, word in enumerate(words) if word in ("-x", "--exclude")), len(words))
    excluded = [word for word in words[cut + 1 :] if not word.startswith("-")]
    excluded += [word.partition("=")[2] for word in words if word.startswith("--exclude=")]
    for word in [*excluded, *(word[2:] for word in words if word.startswith("-x@"))]:
        if word.startswith("@"):
            call.use("read", word[1:])
            excluded += call.lines_of(word[1:]) or []
    later_options = [word for word in words[cut + 1 :] if word.startswith("-")]
    given = call.given = read_arguments(
        call.row, [x for x in words[:cut] + later_options if not x.startswith("-x@")]
    )
    call.use_options()
    archive, *members = given.operands or [""]
    call.use("write", archive)
    if given.has("-@"):
        members += filter(None, call.text_of("-").split("\n"))
    follow = not given.has("-y", "--symlinks")
    for member in () if given.has("-d") else members:
        walk = None
        if given.has("-r", "-R", "--recurse-paths"):
            under = "" if member == "." else member.removeprefix("./").rstrip("/") + "/"
            first = ["-x"] if cut == len(words) else []
            exclusion = Exclusion(call.words, ["{path}"], ["{path}/*"], first=first, under=under)
            walk = Walk(follow=follow, filters=[ZipExcludes(excluded, under)], exclusion=exclusion)
        call.touch(READ, member, follow=follow, walk=walk)
        if given.has("-m", "--move"):
            call.touch(DELETE, member, follow=False, walk=walk)
    if archive not in ("", "-") and not given.has("-j"):
        leave_file(call.state, join(call.cwd, archive), _MEMBERS + "\0".join(members))


def unzip(call: Invocation) -> None:
    archive, *members = call.given.operands or [""]
    call.use("read", archive)
    if not call.given.has("-l", "-t", "-p", "-c", "-v", "-Z"):
        named = [] if call.given.has("-x", "-j") else members or _members(call, archive)
        _unpack(call, call.given.last("-d") or ".", named)


def seven_zip(call: Invocation) -> None:
    action, archive, *members = [*call.given.operands, "", ""]
    call.use("write" if action in ("a", "u", "d") else "read", archive)
    for member in members if action in ("a", "u") else ():
        call.use("tree", member)
    if action in ("x", "e"):
        _unpack(call, next((word[2:] for word in call.words if word.startswith("-o")), "."), [])


def python_archive(call: Invocation) -> None:
    call.use_options()
    if call.given.has("-e", "--extract"):
        operands = call.given.operands
        _unpack(call, operands[-1] if operands else ".", [])
    else:
        call.use_operands()


def pack(call: Invocation) -> None:
    """gzip and its kin put a new file beside the old one, and most remove the old one."""
    call.use_options()
    given, name = call.given, last_name(call.words[0])
    unpacks = "un" in name or given.has("-d", "--decompress", "--uncompress")
    stem = name.replace("un", "")[:2]
    suffix = given.last("-S", "--suffix") or _SUFFIXES.get(stem, f".{name}")
    only_reads = given.has("-c", "--stdout", "--to-stdout", "-t", "--test", "-l", "--list")
    keeps = given.has("-k", "--keep") or (stem in ("zs", "br") and not given.has("--rm"))
    for path in given.operands:
        walk = Walk() if given.has("-r", "--recursive") else None
        call.use("read", path, recursive=bool(walk))
        if only_reads or path == "-":
            continue
        if call.find(path).kind == FOLDER:
            call.touch(WRITE, path, walk=walk)
        elif not given.has("-o", "--output"):
            call.use("write", path.rpartition(".")[0] if unpacks else path + suffix)
        if not keeps and call.find(path).kind != FOLDER:
            call.delete(path, None)


def _members(call: Invocation, archive: str) -> list[str]:
    node = call.find(archive)
    known = node.kind == FILE and node.text.startswith(_MEMBERS)
    return node.text[len(_MEMBERS) :].split("\0") if known else []


def _unpack(call: Invocation, folder: str, members: list[str]) -> None:
    for member in members or [UNKNOWN]:
        inside = "/".join(name for name in member.split("/") if name not in ("", ".."))
        call.touch(WRITE, join(folder, inside or "."))
