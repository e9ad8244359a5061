"""git. Its work on the project's own tree passes; the paths that it is given are judged."""

from __future__ import annotations

from .....access import CHANGED, DELETE, IGNORED, READ, UNTRACKED, WRITE, Discard, Exclusion, Walk
from .....fs.disk import A_FOLDER, FOLDER, MISSING, repository
from .....fs.paths import UNKNOWN, is_known, join, last_name, within
from ...dispatch import apply
from ...notation import Row
from ...tables.git import CHANGING, COMMAND_SETTINGS, ROWS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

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
    if changes and (top := _top(call)):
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
            base = "." if path.startswith(("./", "../")) else _top(call) or "."
            call.touch(READ, join(base, path), follow=False)


def grep(call: Invocation) -> None:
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


def rev_parse(call: Invocation) -> None:
    endings = {"--show-toplevel": "", "--git-dir": "/.git", "--absolute-git-dir": "/.git"}
    if len(call.words) == 2 and call.words[1] in endings and (top := _top(call)):
        call.state.print(top + endings[call.words[1]] + "\n")
        call.state.status = True


def add(call: Invocation) -> None:
    call.use_options()
    call.use_operands()
    if not call.given.has("-u", "--update", "-n", "--dry-run"):
        call.shell.staged = call.shell.staged + _places(call, call.given.operands)


def remove(call: Invocation) -> None:
    if not call.given.has("--cached", "-n", "--dry-run"):
        for path in _named(call, call.given.operands):
            call.touch(DELETE, path, follow=False, walk=_tracked(call, path))


def checkout(call: Invocation) -> None:
    given, restores = call.given, call.words[0] == "restore"
    if given.has("-S", "--staged") and not given.has("-W", "--worktree"):
        return
    named = [
        word for word in given.operands if restores or call.find(word, follow=False).kind != MISSING
    ]
    paths = named if given.after_dashes is None else given.after_dashes
    _rewrite(call, paths)
    if paths or given.has("-f", "--force"):
        _discard(call, paths, CHANGED)


def switch(call: Invocation) -> None:
    if call.given.has("-f", "--force", "--discard-changes"):
        _discard(call, [], CHANGED)


def reset(call: Invocation) -> None:
    if call.given.has("--hard"):
        _discard(call, [], CHANGED)


def stash(call: Invocation) -> None:
    given = call.given
    operands = given.operands
    action = operands[0] if operands and operands != given.after_dashes else "push"
    if action in ("push", "save"):
        paths = given.after_dashes or (operands[1:] if action == "push" else [])
        _rewrite(call, paths)
        kinds = [CHANGED]
        if given.has("-a", "--all"):
            kinds += [UNTRACKED, IGNORED]
        elif given.has("-u", "--include-untracked"):
            kinds.append(UNTRACKED)
        _discard(call, paths, *kinds)


def clean(call: Invocation) -> None:
    given = call.given
    if not given.has("-n", "--dry-run"):
        for path in given.operands:
            call.touch(DELETE, path, follow=call.find(path, follow=False).kind == FOLDER)
        kinds = [] if given.has("-X") else [UNTRACKED]
        if given.has("-x", "-X"):
            kinds.append(IGNORED)
        _discard(call, given.operands or ["."], *kinds, spared=given.all("-e", "--exclude"))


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


def _top(call: Invocation) -> str | None:
    return repository(call.state.disk, call.cwd) if is_known(call.cwd) else None


def _local(remote: str) -> str:
    path = remote.removeprefix("file://")
    return "" if ":" in path.partition("/")[0] else path


def _new_repository(call: Invocation, path: str) -> None:
    call.touch(WRITE, path)
    if call.find(join(path, ".git")).kind == MISSING:
        call.leave(join(path, ".git"), A_FOLDER)


def _rewrite(call: Invocation, paths: list[str]) -> None:
    """Judge each part of the tree that is named. The whole tree is git's own business."""
    for path in _named(call, paths):
        if call.real(path) not in (_top(call), call.shell.project.root) and path[:1] != ":":
            call.touch(WRITE, path, follow=False, walk=_tracked(call, path))


def _discard(call: Invocation, paths: list[str], *kinds: str, spared: Sequence[str] = ()) -> None:
    """Record that files of these kinds are lost. Which they are is asked of git later."""
    if top := _top(call):
        effects = call.shell.effects
        discard = Discard(
            top,
            _places(call, paths),
            list(kinds),
            spared=list(spared),
            staged=call.shell.staged,
            disk=call.state.disk,
            position=len(effects.accesses),
        )
        effects.discards.append(discard)


def _places(call: Invocation, specs: list[str]) -> list[str]:
    """The resolved places that pathspecs cover. With none, it is the whole tree."""
    top = _top(call) or call.cwd
    return [top if spec[:1] == ":" else call.real(spec) for spec in _named(call, specs)] or [top]


def _named(call: Invocation, specs: list[str]) -> list[str]:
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


def _tracked(call: Invocation, path: str) -> Walk:
    """A walk of the files below `path` that are not ignored."""
    from .....fs.gitignore import IgnoreFiles

    return Walk(filters=[IgnoreFiles(call.state.disk, call.real(path))])


def _matching(call: Invocation, specs: list[str], *, ignored: bool) -> Walk:
    """A walk of what pathspecs match below the working folder, with `ignored` files or without."""
    from .....fs.filters import Pathspecs

    walk = Walk(filters=[Pathspecs(specs, call.state.disk, call.cwd)])
    if not ignored:
        walk.filters += _tracked(call, ".").filters
    return walk
