"""`find`: its expression is evaluated against the disk, so that actions get their real paths."""

from __future__ import annotations

from .....access import DELETE, Walk
from .....fs.disk import FOLDER, LINK, MISSING
from .....fs.paths import UNKNOWN, is_known, join, last_name, parent
from .....fs.walk import Allowance, entries
from ....limits import MAX_MATCHES
from ....loops import one_by_one
from .find_expression import Expression, Visit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .....fs.disk import Disk
    from ...invocation import Invocation


def find(call: Invocation) -> None:
    words = call.words[1:]
    options: list[str] = []
    while words and words[0] in (
        "-H",
        "-L",
        "-P",
        "-E",
        "-X",
        "-s",
        "-x",
        "-d",
        "-O2",
        "-O3",
        "--",
    ):
        options.append(words.pop(0))
    count = next(
        (n for n, w in enumerate(words) if w.startswith("-") or w in ("(", "!")), len(words)
    )
    roots, expression = words[:count] or ["."], Expression(words[count:], call.shell.budget)
    follow = "-L" in options or "-follow" in words
    search = _Search(call, expression, follow, follow or "-H" in options)
    for root in roots:
        call.look_in(root, search.walk(root), follow=search.follows_root)
    for file in expression.outputs:
        call.use("write", file)
    for action in expression.actions:
        if action[0] in ("-print", "-print0"):
            end = "\0" if action[0] == "-print0" else "\n"
            call.state.print(lambda a=action, e=end: "".join(p + e for p in search.found(roots, a)))
        elif action[0] == "-delete" or len(action) > 1:
            # With no match now, there may be one by the time it runs.
            stand_ins = [
                join(root, "{}") for root in roots if call.find(root).kind in (FOLDER, MISSING)
            ]
            _act(call, action, search.found(roots, action) or stand_ins)
        else:
            call.state.print(UNKNOWN)


def _act(call: Invocation, action: list[str], paths: list[str]) -> None:
    name, *command = action
    if name == "-delete":
        for path in paths:
            if last_name(path) != ".":
                call.touch(DELETE, path, follow=False)
    elif command[-2:] == ["{}", "+"] and not name.endswith("dir"):
        call.run(command[:-2] + paths)
    else:
        cwd = call.cwd
        for path in one_by_one(call.shell, paths):
            if name.endswith("dir"):
                call.cwd = cwd
                call.cwd, path = call.real(parent(join(".", path))), "./" + last_name(path)
            call.run([word.replace("{}", path) for word in command[:-1]])
        call.cwd = cwd


class _Search:
    """Holds the disk of the moment, as its output may be asked for later."""

    __slots__ = ("cwd", "disk", "expression", "follow", "follows_root")

    def __init__(
        self, call: Invocation, expression: Expression, follow: bool, follows_root: bool
    ) -> None:
        self.disk: Disk = call.state.disk
        self.cwd = call.cwd
        self.expression = expression
        self.follow = follow
        self.follows_root = follows_root

    def walk(self, root: str) -> Walk:
        def pruned(relative: str, is_folder: bool) -> bool:
            return is_folder and self._visit(join(root, relative), FOLDER).pruned

        skips = pruned if self.expression.prunes else None
        return Walk(follow=self.follow, skips=skips, depth=self.expression.max_depth)

    def found(self, roots: list[str], action: list[str]) -> list[str]:
        paths: list[str] = []
        for root in roots:
            kind = self.disk.find(root, self.cwd, follow=self.follows_root).kind
            if kind == MISSING or not is_known(root):
                paths.append(join(root, UNKNOWN))
                continue
            if not self.expression.min_depth and self._visit(root, kind).takes(action):
                paths.append(root)
            if kind == FOLDER:
                paths += self._below(root, action)
        return paths

    def _below(self, root: str, action: list[str]) -> list[str]:
        paths: list[str] = []
        allowance, top = Allowance(), self.disk.real(root, self.cwd)
        walk = self.walk(root)
        pruned, walk.skips = walk.skips, None  # A folder that is pruned may itself be a match.

        def into(relative: str) -> bool:
            return not (pruned and pruned(relative, True))

        for folder, name, kind in entries(self.disk, top, walk, allowance, into):
            path = join(root, folder + name)
            if kind == LINK and self.follow:
                kind = self.disk.find(path, self.cwd).kind
                paths += [join(path, UNKNOWN)] if kind == FOLDER else []
            if folder.count("/") + 1 >= self.expression.min_depth and self._visit(path, kind).takes(
                action
            ):
                paths.append(path)
                if len(paths) >= MAX_MATCHES:
                    break
        return paths + [join(root, UNKNOWN)] * (allowance.spent or len(paths) >= MAX_MATCHES)

    def _visit(self, path: str, kind: str) -> Visit:
        return self.expression.visit(Visit(path, kind, self.disk, self.cwd))
