"""Record each command as data, for rules that ask what was run and not which paths it used."""

from __future__ import annotations

from ...access import Record
from ...fs.paths import UNKNOWN
from ..state import read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..state import State

# Past this many, a copy for each command would make a long script's cost grow as its square.
MAX_VARIABLES = 200


class ParsedCommand(Record):
    """One run of a program or builtin. Any text in it may hold UNKNOWN or UNSET.

    program          its name, without a folder or a version: `prisma` for `./bin/prisma@5`
    subcommand       `["push"]` for git. For other programs, only words that have a row of their
                     own, such as `["compose", "run"]`; any other is the first of the operands
    leading_options  the (option, value) pairs before or within the subcommand
    options          the pairs after it. A flag's value is empty. They are read by the program's
                     row, so the value of an option that the row lacks is taken for an operand
    operands         the other words. A builtin's words are not parsed, and all count as operands
    variables        those that the call has set and the program would find in its environment.
                     If the shell holds more than MAX_VARIABLES, it is {UNKNOWN: UNKNOWN}
    cwd              where it works, after an option such as `-C`
    spellings        its words as given, then each shorter form that a `refuse` pattern may match
    """

    __slots__ = (
        "_stdin",
        "cwd",
        "leading_options",
        "operands",
        "options",
        "program",
        "spellings",
        "subcommand",
        "variables",
    )

    def __init__(self, words: list[str], state: State) -> None:
        self.program = words[0]
        self.subcommand: list[str] = []
        self.leading_options: list[tuple[str, str]] = []
        self.options: list[tuple[str, str]] = []
        self.operands = words[1:]
        self.variables = _passed_on(state)
        self.cwd = state.cwd
        self.spellings = [words]
        self._stdin = state.stdin

    @property
    def input(self) -> str:
        """The text on its standard input. It is worked out only now, as that may walk a tree."""
        return read(self._stdin)

    def fields(self) -> dict[str, object]:
        return {**super().fields(), "input": self.input}


def _passed_on(state: State) -> dict[str, str]:
    if len(state.variables) > MAX_VARIABLES:
        return {UNKNOWN: UNKNOWN}
    return {
        name: state.text(name)
        for name in state.variables
        if name not in ("PWD", "OLDPWD") and (name in state.exported or name in state.environ)
    }
