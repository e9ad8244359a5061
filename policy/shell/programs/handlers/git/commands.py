"""git. Its work on the project's own tree passes; the paths that it is given are judged."""

from __future__ import annotations

from .....access import READ, WRITE
from .....fs.disk import A_FOLDER, MISSING, repository
from .....fs.paths import UNKNOWN, is_known, join, last_name, within
from ...dispatch import apply
from ...notation import Row
from ...tables.git import CHANGING, COMMAND_SETTINGS, ROWS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...invocation import Invocation


def git(call: Invocation) -> None:
    call.use_options()
    given, words = call.given, call.given.operands
    if not words:
        return
    call.spellings.append(["git", *words])
    _use_settings(call, words)
    shows_stash = words[:2] in (["stash", "list"], ["stash", "show"])
    changes = words[0] in CHANGING.split() and not shows_stash
    for option, variable in (("--git-dir", "GIT_DIR"), ("--work-tree", "GIT_WORK_TREE")):
        if path := given.last(option) or call.state.passes_on(variable):
            call.touch(WRITE if changes else READ, path)
    if words[0] == "commit":
        call.shell.staged = []
    if changes and (top := tree_top(call)):
        if not any(within(tree, top) for tree in call.shell.project.trees()):
            call.touch(WRITE, top)
    apply(call.hand_over(words, Row(ROWS.get(words[0], "text*"))), "")


def _use_settings(call: Invocation, words: list[str]) -> None:
    """Judge the commands that `-c` gives: an alias for this subcommand, a pager and the like."""
    for setting in call.given.all("-c"):
        key, _, value = setting.partition("=")
        if key == f"alias.{words[0]}":
            if value.startswith("!"):
                call.run(["sh", "-c", value[1:]])
            else:
                call.run(["git", *value.split(), *words[1:]])
        elif key.lower() in COMMAND_SETTINGS.split():
            call.use("shell", value)


def history(call: Invocation) -> None:
    """Judge the paths that are named. `REV:path` shows an old copy, as closed as the file."""
    call.use_options()
    for word in call.given.operands:
        _, colon, path = word.partition(":")
        if call.given.has("--no-index"):
            call.use("tree", word)
        elif not colon:
            call.touch(READ, word, follow=False)
        elif not word.startswith(":") and not path.startswith("/"):
            base = "." if path.startswith(("./", "../")) else tree_top(call) or "."
            call.touch(READ, join(base, path), follow=False)


def rev_parse(call: Invocation) -> None:
    endings = {"--show-toplevel": "", "--git-dir": "/.git", "--absolute-git-dir": "/.git"}
    if len(call.words) == 2 and call.words[1] in endings and (top := tree_top(call)):
        call.state.print(top + endings[call.words[1]] + "\n")
        call.state.status = True


def apply_patch(call: Invocation) -> None:
    from ..inline.sed_awk_sql import patched

    call.use_operands()
    if not call.given.has("--check", "--stat", "--numstat", "--cached"):
        for file in call.given.operands or ["-"]:
            patched(call, call.text_of(file), call.given.last("-p") or "1")


def init(call: Invocation) -> None:
    call.use_options()
    operands = call.given.operands
    _new_repository(call, operands[-1] if operands else ".")


def clone(call: Invocation) -> None:
    call.use_options()
    source, *rest = call.given.operands or [UNKNOWN]
    call.touch(READ, _local(source))
    name = last_name(source.replace(":", "/")).removesuffix(".git")
    _new_repository(call, rest[0] if rest else name)


def worktree(call: Invocation) -> None:
    action, *paths = call.given.operands or [""]
    if action == "add" and paths:
        _new_repository(call, paths[0])
    elif action in ("remove", "move"):
        for path in paths:
            call.touch(WRITE, path)


def submodule(call: Invocation) -> None:
    action, *rest = call.given.operands or [""]
    if action == "add" and rest:
        call.touch(WRITE, rest[1] if rest[1:] else last_name(rest[0]).removesuffix(".git"))
    elif action == "foreach":
        call.cwd = join(call.cwd, UNKNOWN)
        call.use("shell", " ".join(rest))


def exchange(call: Invocation) -> None:
    for remote in call.given.operands[:1]:
        if remote.startswith(("/", ".", "file://")):
            call.touch(WRITE if call.words[0] == "push" else READ, _local(remote))


def config(call: Invocation) -> None:
    given = call.given
    asks = any(option.startswith(("--get", "--list", "-l")) for option, _ in given.items)
    asks = asks or given.operands[:1] in (["get"], ["list"])
    writes = not asks and (len(given.operands) > 1 or given.has("--unset", "--unset-all", "-e"))
    call.use("write" if writes else "read", given.last("-f", "--file"))
    if writes and given.has("--global", "--system"):
        home = join(call.shell.project.home, ".gitconfig")
        instead = "Set it for this repository alone, without --global."
        call.touch(WRITE, home if given.has("--global") else "/etc/gitconfig", instead=instead)


def bundle(call: Invocation) -> None:
    action, file, *_ = [*call.given.operands, "", ""]
    call.use("write" if action == "create" else "read", file)


def bisect(call: Invocation) -> None:
    if call.given.operands[:1] == ["run"]:
        call.run(call.given.operands[1:])


def tree_top(call: Invocation) -> str | None:
    """The top of the working tree that git is run in, if there is one and it can be told."""
    return repository(call.state.disk, call.cwd) if is_known(call.cwd) else None


def _local(remote: str) -> str:
    path = remote.removeprefix("file://")
    return "" if ":" in path.partition("/")[0] else path


def _new_repository(call: Invocation, path: str) -> None:
    call.touch(WRITE, path)
    if call.find(join(path, ".git")).kind == MISSING:
        call.leave(join(path, ".git"), A_FOLDER)
