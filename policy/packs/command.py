"""A command as a pack's rules see it.

The shell's rows list only the options that bear on paths, so the words are read again here, in a
way that leaves room for doubt: a word after an unlisted option is its value or an operand.
"""

from __future__ import annotations

from .programs import names_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from ..effects import ParsedCommand

_OFF = ("false", "0", "no", "none")
_DRY_RUN = ("--dry-run", "--dryrun", "-dry-run")
_WITH_OWN_H = ("shutdown", "halt", "poweroff", "reboot", "chmod")


class CommandLine:
    """One run of a program. Any text in it may hold UNKNOWN or UNSET.

    names     the names by which a pattern may call the program
    words     all its words, as given
    options   (option, value) pairs. `-abc` is there whole, and as each of its letters
    operands  the other words after the program, subcommands included
    doubtful  the positions of the operands that may really be the value of an option
    launcher  the command that started it, as `dotenv` starts the rest of its line
    written   returns the text of each file that the call writes and then reads
    """

    __slots__ = (
        "_next",
        "doubtful",
        "launcher",
        "names",
        "operands",
        "options",
        "parsed",
        "words",
        "written",
    )

    def __init__(self, parsed: ParsedCommand, values: Mapping[str, str]) -> None:
        """`values` is a table's VALUES. Its key is a program, with or without a subcommand."""
        self.parsed = parsed
        self.names = names_of(parsed.program)
        self.words = parsed.spellings[0]
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.doubtful: set[int] = set()
        self.launcher: CommandLine | None = None
        self.written: Callable[[], Mapping[str, str]] = dict
        self._next: list[tuple[str, str]] = []  # Each unlisted option, and what may be its value.
        takes = {option for option, value in parsed.leading_options + parsed.options if value}
        for name in (*self.names, " ".join([parsed.program, *parsed.subcommand])):
            takes.update(values.get(name, "").split())
        self._read(takes)

    @property
    def program(self) -> str:
        return self.parsed.program

    @property
    def variables(self) -> dict[str, str]:
        return self.parsed.variables

    @property
    def input(self) -> str:
        """The text that is piped or redirected to it."""
        return self.parsed.input

    @property
    def is_rehearsal(self) -> bool:
        """Whether it only asks for help, or for a dry run."""
        if self.has("--help", "-help") or self.words[1:] in (["--version"], ["help"]):
            return True
        is_bare_h = "-h" in self.words and ("-h", "") in self.options
        if is_bare_h and self.program not in _WITH_OWN_H:
            return True
        return self.has(*_DRY_RUN) and not self.has("--no-dry-run")

    def has(self, *options: str) -> bool:
        """Whether one of the options is given, and not as `--option=false`."""
        return any(
            _is_named(given, options) and (len(given) == 2 or value.lower() not in _OFF)
            for given, value in self.options
        )

    def values(self, *options: str) -> list[str]:
        """Return all that may be a value of one of the options."""
        pairs = self.options + self._next
        return [value for given, value in pairs if value and _is_named(given, options)]

    def text_of(self, file: str) -> str:
        """Return what a file holds, if this same call put it there. We never open one to see."""
        return self.input if file in ("-", "/dev/stdin") else self.written().get(file, "")

    def _read(self, takes: set[str]) -> None:
        rest = self.words[:0:-1]
        unlisted = ""
        while rest:
            word = rest.pop()
            if word == "--":
                self.operands += reversed(rest)
                return
            if word.startswith("-") and word != "-":
                unlisted = self._read_option(word, rest, takes)
                continue
            if unlisted:
                self._next.append((unlisted, word))
                if self.program != "git":  # Its rows are complete.
                    self.doubtful.add(len(self.operands))
            self.operands.append(word)
            unlisted = ""

    def _read_option(self, word: str, rest: list[str], takes: set[str]) -> str:
        """Note the options in a word. Return the last, if the next word may be its value."""
        name, equals, value = word.partition("=")
        if word in takes:
            self.options.append((word, rest.pop() if rest else ""))
            return ""
        self.options.append((name, value))
        if word.startswith("--") or len(name) == 2:
            return "" if equals else word
        for at, letter in enumerate(name[1:], 2):
            option = "-" + letter
            if option in takes:
                self.options.append((option, word[at:] or (rest.pop() if rest else "")))
                return ""
            self.options.append((option, ""))
        self._next.append((word[:2], word[2:]))
        return "" if equals else word


def _is_named(given: str, options: tuple[str, ...]) -> bool:
    """Whether an option is one of these. `--mi[rror]` names `--mi`, `--mir` and so on."""
    for option in options:
        least, _, more = option.partition("[")
        if given.startswith(least) and (least + more[:-1]).startswith(given):
            return True
    return False
