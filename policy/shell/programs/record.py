"""Record each command as data, for rules that ask what was run and not which paths it used."""

from __future__ import annotations

from ...effects import ParsedCommand
from ...fs.paths import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..state import State

# Past this many, a copy for each command would make a long script's cost grow as its square.
MAX_VARIABLES = 200


def record_of(words: list[str], state: State) -> ParsedCommand:
    """Return the record of a command, before its row has sorted its words."""
    return ParsedCommand(words, _passed_on(state), state.cwd, state.stdin)


def _passed_on(state: State) -> dict[str, str]:
    if len(state.variables) > MAX_VARIABLES:
        return {UNKNOWN: UNKNOWN}
    return {
        name: state.text(name)
        for name in state.variables
        if name not in ("PWD", "OLDPWD") and (name in state.exported or name in state.environ)
    }
