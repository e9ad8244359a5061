"""grep and ripgrep: which files a search really opens, and how to leave the closed ones out."""

from __future__ import annotations

from .....access import LIST, READ, Walk
from .....fs.disk import FOLDER
from .....fs.paths import UNKNOWN, glob_match, is_known, join, last_name
from ....state import read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...invocation import Invocation

_NAMES_ONLY = ("-l", "-L", "--files-with-matches", "--files-without-match")


def grep(call: Invocation) -> None:
    call.use_options()
    given = call.given
    paths = given.operands[not call.is_on("given") :]
    follow = given.has("-R", "--dereference-recursive")
    recursive = (
        follow or given.has("-r", "--recursive") or "recurse" in given.all("-d", "--directories")
    )
    recursive = recursive or last_name(call.words[0]) == "rgrep"
    rules = [item for item in given.items if item[0] in ("--include", "--exclude")]

    def skips(relative: str, is_folder: bool) -> bool:
        name = last_name(relative)
        if is_folder:
            return any(glob_match(each.rstrip("/"), name) for each in given.all("--exclude-dir"))
        # The last rule that fits decides. If none does, a leading --include leaves the file out.
        fitting = [option for option, pattern in rules if glob_match(pattern, name)]
        return fitting[-1] == "--exclude" if fitting else bool(rules) and rules[0][0] == "--include"

    def without(found: list[tuple[str, bool]]) -> str:
        added = (f"--exclude{'-dir' * folder}={last_name(path)}" for path, folder in found)
        return call.with_words(list(dict.fromkeys(added)))

    walk = Walk(follow=follow, skips=skips, without=without) if recursive else None
    for path in paths or ["."] * recursive:
        if path != "-" and not (rules and call.find(path).kind != FOLDER and skips(path, False)):
            call.touch(READ, path, walk=walk)
    if given.has(*_NAMES_ONLY):
        _print_some_of(call, paths or ["."])
    elif not paths and not recursive and call.state.out is not None:
        _print_lines(call)


def ripgrep(call: Invocation) -> None:
    from .....fs.gitignore import ripgrep_skips
    from ....expand.braces import expand_braces
    from .ls import depth

    call.use_options()
    given = call.given
    paths = given.operands[not call.is_on("given") :]
    if given.has("--type-list", "--version", "--help") or (
        not paths and call.state.stdin is not UNKNOWN
    ):
        return
    globs = given.all("-g", "--glob", "--iglob")
    unrestricted = len(given.all("-u", "--unrestricted"))

    def without(found: list[tuple[str, bool]]) -> str:
        return call.with_words(
            list(dict.fromkeys(f"--glob=!{last_name(path)}" for path, _ in found))
        )

    for path in paths or ["."]:
        skips = ripgrep_skips(
            call.state.disk,
            call.real(path),
            call.cwd,
            globs=["".join(each) for glob in globs for each in expand_braces(list(glob))],
            types=given.all("-t", "--type"),
            hidden=unrestricted > 1 or given.has("--hidden", "-."),
            ignore_files=not unrestricted and not given.has("--no-ignore", "--no-ignore-vcs"),
        )
        walk = Walk(follow=given.has("-L", "--follow"), skips=skips, without=without)
        walk.depth = depth(given.last("-d", "--max-depth"), walk.depth)
        if path != "-":
            call.touch(LIST if given.has("--files") else READ, path, walk=walk)
    if given.has("--files", "-l", "--files-with-matches"):
        _print_some_of(call, paths or ["."])


def _print_some_of(call: Invocation, paths: list[str]) -> None:
    """Which files hold the pattern we cannot tell, but each is one of these or below one."""
    names = (join(path, UNKNOWN) if call.find(path).kind == FOLDER else path for path in paths)
    call.state.print("".join(name + "\n" for name in names))


def _print_lines(call: Invocation) -> None:
    """As a filter in a pipe. Any pattern but plain text and anchors lets all through."""
    given, stdin = call.given, call.state.stdin
    if given.has("-o", "-c", "-n", "-q", "-b", "-f"):
        return
    patterns = given.all("-e", "--regexp") or given.operands[:1]
    divider = "|" if given.has("-E") or last_name(call.words[0]) == "egrep" else "\\|"
    choices = [choice for pattern in patterns for choice in pattern.split(divider)]
    texts = [choice.removeprefix("^").removesuffix("$").replace("\\.", ".") for choice in choices]
    plain = all(is_known(text) and not set(text) & set("\\*?+[](){}^$") for text in texts)
    if not plain or given.has("-i", "-w", "-x", "-A", "-B", "-C", "-z"):
        call.state.print(stdin)
        return
    globs = [
        "*" * (choice[:1] != "^")
        + choice.removeprefix("^").removesuffix("$").replace(".", "?").replace("\\?", ".")
        + "*" * (choice[-1:] != "$")
        for choice in choices
    ]

    def kept(line: str) -> bool:
        return not is_known(line) or any(glob_match(glob, line) for glob in globs) != given.has(
            "-v"
        )

    call.state.print(
        lambda: "".join(line + "\n" for line in read(stdin).splitlines() if kept(line))
    )
