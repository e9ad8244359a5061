"""`test`, `[` and `[[`. They touch nothing; their outcome only says which way a command goes on."""

from __future__ import annotations

from ...fs.disk import FILE, FOLDER, MISSING
from ...fs.paths import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..interpreter import Interpreter
    from ..state import State

_KINDS = {"-d": (FOLDER,), "-f": (FILE,), "-e": (FILE, FOLDER)}


def ways(
    shell: Interpreter, state: State, words: list[str], *, patterns: bool = False
) -> list[State]:
    """Return the states after a test.

    A file that is there now may have been removed by a program that ran before. That is unlikely,
    so the way on which it is gone is marked as doubtful.
    """
    state.status = outcome(state, words, patterns=patterns)
    if state.status is None or len(words) < 2 or words[-2] not in _KINDS:
        return [state]
    if not (shell.has_built or shell.effects.discards or shell.effects.unresolved):
        return [state]
    other = state.copy()
    other.status, other.disk = not state.status, state.disk.doubted()
    return [state, other]


def outcome(state: State, words: list[str], *, patterns: bool = False) -> bool | None:
    """Return whether a test holds, or None where we cannot tell.

    A missing file is such a case: a program may have made it.
    """
    if words[:1] == ["!"] and len(words) > 1:
        inner = outcome(state, words[1:], patterns=patterns) if words[1] != "!" else None
        return None if inner is None else not inner
    if not all(map(is_known, words)):
        return None
    if len(words) == 2 and words[0] in ("-n", "-z"):
        return bool(words[1]) == (words[0] == "-n")
    if len(words) == 2 and words[0] in _KINDS and words[1]:
        kind = state.disk.find(words[1], state.cwd).kind
        return None if kind == MISSING else kind in _KINDS[words[0]]
    if len(words) == 3 and words[1] in ("=", "==", "!="):
        if not patterns or not any(c in words[2] for c in "*?[("):
            return (words[0] == words[2]) == (words[1] != "!=")
    return None
