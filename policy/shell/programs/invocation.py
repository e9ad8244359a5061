"""One run of one program: its arguments, and the ways to say what it does with them."""

from __future__ import annotations

from ...access import DELETE, ENTER, LIST, READ, WRITE, Access, Walk
from ...fs.disk import A_FOLDER, FILE, FOLDER, LINK, MISSING, NOTHING
from ...fs.paths import UNKNOWN, expand_home, glob_match, is_known, join, last_name, parent
from ..redirects import contents, leave_file
from ..state import read
from .notation import read_arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ...fs.disk import Node
    from ..interpreter import Interpreter
    from ..state import State
    from .notation import Row


class Invocation:
    """`cwd` is where the program works, which an option such as `-C` may move."""

    __slots__ = ("cwd", "given", "row", "shell", "state", "words")

    def __init__(self, shell: Interpreter, state: State, words: list[str], row: Row) -> None:
        self.shell = shell
        self.state = state
        self.words = words
        self.row = row
        self.given = read_arguments(row, words[1:])
        self.cwd = state.cwd

    def is_on(self, clause: str) -> bool:
        options = self.row.clauses.get(clause)
        return options is not None and (not options or self.given.has(*options))

    def touch(
        self,
        kind: str,
        path: str,
        *,
        follow: bool = True,
        walk: Walk | None = None,
        guessed: bool = False,
        instead: str | None = None,
    ) -> None:
        cwd, disk = self.cwd, self.state.disk
        self.shell.effects.add(
            Access(
                kind, path, cwd, disk, follow=follow, walk=walk, guessed=guessed, instead=instead
            )
        )

    def find(self, path: str, *, follow: bool = True) -> Node:
        return self.state.disk.find(path, self.cwd, follow=follow) if path else NOTHING

    def real(self, path: str, *, follow: bool = True) -> str:
        if path.startswith(UNKNOWN):
            return path
        return self.state.disk.real(path, self.cwd, follow=follow)

    def text_of(self, path: str) -> str:
        """What a file holds, as far as this command has shown."""
        if path == "-":
            return read(self.state.stdin)
        return read(contents(self.shell, self.state, join(self.cwd, path)))

    def leave(self, path: str, node: Node) -> None:
        """Note what is at `path` afterwards, and that the folders above it exist."""
        place = self.real(path, follow=False)
        if is_known(place) and place != "/" and not place.startswith(("/dev/", "/proc/")):
            missing: list[str] = []
            while node.kind != MISSING and self.find(parent([place, *missing][-1])).kind == MISSING:
                missing.append(parent([place, *missing][-1]))
                self.shell.budget.step()
            for folder in reversed(missing):
                self.state.disk = self.state.disk.put(folder, A_FOLDER)
            self.state.disk = self.state.disk.put(place, node)

    def use_options(self) -> None:
        """Judge the options' values. Folders come first, as most programs move there first."""
        takes = self.row.takes
        guesses = any(role.startswith("guess") for role in self.row.operands)
        for option, value in sorted(
            self.given.items, key=lambda item: takes.get(item[0]) != "enter"
        ):
            if option and value:
                self.use(takes.get(option, "guess" if guesses else "text"), value)

    def use_operands(self, operands: list[str] | None = None) -> None:
        row = self.row
        operands = self.given.operands if operands is None else operands
        first_given = self.is_on("given")
        if "command" in row.operands:
            start = row.operands.index("command") - first_given
            self.run(operands[start:])
            operands = operands[:start]
        elif len(operands) + first_given < len(row.operands):
            operands = operands + row.clauses.get("default", [])
        for role, value in zip(
            row.roles(len(operands), first_given=first_given), operands, strict=True
        ):
            if self.is_on("dry") and role in ("write", "delete"):
                role = "read"
            if role == "read" and self.is_on("replaces"):
                self.touch(WRITE, value, follow=False)
            elif role == "read" and self.is_on("inplace"):
                role = "write"
            self.use(
                role, value, recursive=self.is_on("recursive"), follow=not self.is_on("nofollow")
            )

    def use(self, role: str, value: str, *, recursive: bool = False, follow: bool = True) -> None:
        if not value or value == "-":
            return
        walk = self.walk(value) if recursive or role in ("tree", "names") else None
        follow = follow or self.is_on("follow")
        if role in ("read", "tree", "named"):
            self.touch(READ, value, follow=follow, walk=walk)
            if self.state.status and self.find(value).kind == MISSING:
                self.state.status = None
        elif role == "write":
            self.touch(WRITE, value, follow=follow, walk=walk)
            stale = self.find(value).text != UNKNOWN and not self.is_on("keeps")
            if follow and (stale or self.find(value).kind == MISSING):
                leave_file(self.state, join(self.cwd, value))
        elif role == "delete":
            self.delete(value, walk)
        elif role in ("list", "names"):
            self.look_in(value, walk, follow=follow)
        elif role == "enter":
            self.touch(ENTER, value)
            self.cwd = self.real(value)
        elif role == "at":
            if value.startswith("@") or "=@" in value:
                self.use("read", value.partition("@")[2])
        elif role == "shell":
            self.run(["sh", "-c", value])
        elif role == "guess":
            self.guess(value)

    def delete(self, path: str, walk: Walk | None) -> None:
        self.touch(DELETE, path, follow=False, walk=walk)
        kind = self.find(path, follow=False).kind
        if kind in (FILE, LINK) or (kind == FOLDER and walk and not path.endswith(("/", "."))):
            self.leave(path, NOTHING)

    def look_in(self, path: str, walk: Walk | None, *, follow: bool = True) -> None:
        """A file that is named is only looked at, not opened."""
        kind = self.find(path, follow=follow).kind
        if kind == FOLDER or self.find(path, follow=False).kind == MISSING:
            self.touch(LIST, path, walk=walk, guessed=kind == MISSING and is_known(path))
        if kind == MISSING:
            self.state.status = None

    def guess(self, word: str) -> None:
        """Judge a word that may hold a path: itself, or what follows `=`, `@` or an option."""
        if len(word) > 4096 or "\n" in word:
            return
        readings = [
            word,
            word.partition("=")[2],
            word.partition("@")[2] * ("@" in word[:1] or "=@" in word),
        ]
        if word[:1] == "-":
            readings[0] = word[2:] if word[2:3] in ("/", ".", "~") else ""
        for reading in filter(None, readings):
            path = expand_home(reading.removeprefix("file://"), self.shell.project.home)
            is_prose = "://" in path or (" " in path and self.find(path).kind == MISSING)
            if not is_prose:
                self.touch(READ, path, guessed=True)

    def walk(self, top: str) -> Walk:
        """How the program goes down from an operand, by the row's `exclude` and `follow`."""
        options = [option for option, role in self.row.takes.items() if role == "exclude"]
        patterns = [each for value in self.given.all(*options) for each in value.split("|")]

        def without(found: list[tuple[str, bool]]) -> str:
            glue = "=" if options[0].startswith("--") else ""
            names = dict.fromkeys(last_name(relative) for relative, _ in found)
            added = [[f"{options[0]}={name}"] if glue else [options[0], name] for name in names]
            return self.with_words([word for words in added for word in words], at=1)

        skips = excluding(patterns, top) if patterns else None
        return Walk(follow=self.is_on("follow"), skips=skips, without=without if options else None)

    def with_words(self, added: list[str], at: int | None = None) -> str:
        """This command with more words, by default after the last of its options."""
        from shlex import join as join_words

        words = self.words
        if at is None:
            at = words.index("--") if "--" in words else len(words)
        return join_words([*words[:at], *added, *words[at:]])

    def run(self, words: list[str], *, stdin: str | None = None) -> None:
        """The program starts another, after any `NAME=value` words."""
        from .dispatch import launch

        def child(state: State) -> list[State]:
            state.cwd, state.variables["PWD"] = self.cwd, self.cwd
            state.stdin = state.stdin if stdin is None else stdin
            rest = words[words[:1] == ["--"] :]
            sets = not self.is_on("package")
            while sets and rest and "=" in rest[0] and rest[0].partition("=")[0].isidentifier():
                name, _, state.variables[name] = rest[0].partition("=")
                state.exported, rest = state.exported | {name}, rest[1:]
            if rest:
                launch(self.shell, state, rest)
            return [state]

        if words:
            self.shell.in_subshell(self.state, child)

    def unresolved(self, what: str) -> None:
        self.shell.effects.unresolved.append(what)


def excluding(patterns: list[str], top: str) -> Callable[[str, bool], bool]:
    """Leave out a path if a pattern fits it from the start of any of its names, as GNU tools do."""

    def skips(relative: str, is_folder: bool) -> bool:
        names = f"{top.rstrip('/')}/{relative}".split("/")
        tails = ["/".join(names[n:]) for n in range(len(names))]
        whole = [each.removesuffix("/*").rstrip("/") for each in patterns] if is_folder else []
        return any(glob_match(each, tail) for each in (*patterns, *whole) for tail in tails)

    return skips
