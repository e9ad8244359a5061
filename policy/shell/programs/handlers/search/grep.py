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
    paths = given.operands if call.is_on("given") else given.operands[1:]
    follow = given.has("-R", "--dereference-recursive")
    recursive = (
        follow
        or given.has("-r", "--recursive")
        or "recurse" in given.all("-d", "--directories")
        or last_name(call.words[0]) == "rgrep"
    )
    walk = Walk(follow=follow)
    if recursive:
        from .....access import Exclusion

        walk.exclusion = Exclusion(call.words, ["--exclude={name}"], ["--exclude-dir={name}"])
    if given.has("--include", "--exclude", "--exclude-dir"):
        from .....fs.filters import GrepRules

        files = [item for item in given.items if item[0] in ("--include", "--exclude")]
        walk.filters = (GrepRules(files, given.all("--exclude-dir")),)
    for path in ["."] if recursive and not paths else paths:
        # The rules for files also apply to one that is named.
        is_skipped = walk.skips(path, False) and call.find(path).kind != FOLDER
        if path != "-" and not is_skipped:
            call.touch(READ, path, walk=walk if recursive else None)
    if given.has(*_NAMES_ONLY):
        _print_some_of(call, paths or ["."])
    elif not paths and not recursive and call.state.out is not None:
        _print_lines(call)


def ripgrep(call: Invocation) -> None:
    from .....access import Exclusion
    from .....fs.gitignore import RipgrepRules
    from ....expand.braces import expand_braces
    from .ls import depth

    call.use_options()
    given = call.given
    paths = given.operands if call.is_on("given") else given.operands[1:]
    reads_input = not paths and call.state.stdin is not UNKNOWN
    if reads_input or given.has("--type-list", "--version", "--help"):
        return
    globs = given.all("-g", "--glob", "--iglob")
    unrestricted = len(given.all("-u", "--unrestricted"))
    exclusion = Exclusion(call.words, ["--glob=!{name}"])
    for path in paths or ["."]:
        rules = RipgrepRules(
            call.state.disk,
            call.real(path),
            call.cwd,
            globs=["".join(each) for glob in globs for each in expand_braces(list(glob))],
            types=given.all("-t", "--type"),
            hidden=unrestricted > 1 or given.has("--hidden", "-."),
            ignore_files=not unrestricted and not given.has("--no-ignore", "--no-ignore-vcs"),
            environ=call.state.environ,
        )
        walk = Walk(follow=given.has("-L", "--follow"), filters=[rules], exclusion=exclusion)
        walk.depth = depth(given.last("-d", "--max-depth"), walk.depth)
        if path != "-":
            call.touch(LIST if given.has("--files") else READ, path, walk=walk)
    if given.has("--files", "-l", "--files-with-matches"):
        _print_some_of(call, paths or ["."])


def _print_some_of(call: Invocation, paths: list[str]) -> None:
    """Print names that stand for the matching files: each is one of these, or below one."""
    names = (join(path, UNKNOWN) if call.find(path).kind == FOLDER else path for path in paths)
    call.state.print("".join(name + "\n" for name in names))


def _print_lines(call: Invocation) -> None:
    """Print what grep keeps of its input. Any pattern but plain text and anchors keeps all."""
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
    globs, inverted = [_as_glob(choice) for choice in choices], given.has("-v")

    def is_kept(line: str) -> bool:
        return not is_known(line) or any(glob_match(glob, line) for glob in globs) != inverted

    def kept_lines() -> str:
        return "".join(line + "\n" for line in read(stdin).splitlines() if is_kept(line))

    call.state.print(kept_lines)


def _as_glob(pattern: str) -> str:
    """The shell pattern for a regular expression of plain text, dots and anchors."""
    start = "" if pattern.startswith("^") else "*"
    end = "" if pattern.endswith("$") else "*"
    text = pattern.removeprefix("^").removesuffix("$")
    return start + text.replace(".", "?").replace("\\?", ".") + end
