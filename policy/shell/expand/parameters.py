"""Expand `$name` and the `${...}` operators."""

from __future__ import annotations

from ...fs.paths import UNKNOWN, UNSET, is_known
from ..syntax.tree import Text
from .words import BREAK, QUOTED, SPLITS, WRITTEN, pattern, pieces, string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..interpreter import Interpreter
    from ..state import State
    from ..syntax.tree import Parameter, Word
    from .words import Piece

# Trying a pattern at every place in a value is quadratic or worse.
_LONGEST_MATCHED = 1024


def expand_parameter(shell: Interpreter, state: State, part: Parameter) -> list[Piece]:
    values, spread = _look_up(shell, state, part)
    operator = part.operator
    if part.prefix == "#":
        known = all(map(is_known, values))
        length = len(values) if spread else len("".join(values))
        values, spread = [str(length) if known else UNKNOWN], ""
    elif operator[-1:] in ("-", "=", "?", "+"):
        if (chosen := _choose(shell, state, part, values)) is not None:
            return chosen
    elif operator == ":":
        values = _slice(shell, state, part, values, spread)
    elif operator:
        values = _edit(shell, state, part, values)
    kind = QUOTED if part.quoted else SPLITS
    if not spread or (spread == "*" and part.quoted):
        return [((state.text("IFS")[:1] if spread else " ").join(values), kind)]
    return [piece for value in values for piece in ((" ", BREAK), (value, kind))][1:]


def subscript(shell: Interpreter, state: State, index: Word, array: dict[str, str]) -> str:
    """The key that an index means. `declare -A` is not tracked: a name with no number is a key."""
    from .arithmetic import evaluate

    key = string(shell, state, index)
    if key in array or (key.isidentifier() and not state.text(key)):
        return key
    number = evaluate(shell, state, key)
    if number.startswith("-"):
        return str(len(array) + int(number))
    return number if is_known(number) or state.text(key.partition(" ")[0]) == UNKNOWN else key


def _look_up(shell: Interpreter, state: State, part: Parameter) -> tuple[list[str], str]:
    """The values, none if it is unset, and `@` or `*` if they are the items of a list."""
    name = part.name
    if name in ("@", "*"):
        return state.arguments[1:], name
    if name == "#":
        return [str(len(state.arguments) - 1)], ""
    if name in ("$", "!"):
        return ["0"], ""  # A process id: the number does not matter to a path.
    if name.isdigit():
        number = int(name[:9])
        values = state.arguments[number : number + 1]
        if not values and state.arguments[-1] == UNKNOWN:
            values = [UNKNOWN]
    elif not name.isidentifier():
        return [UNKNOWN], ""
    else:
        values, spread = _variable(shell, state, part)
        if spread:
            return values, spread
    if part.prefix == "!":
        target = "".join(values)
        return [state.text(target) if target.isidentifier() else UNKNOWN], ""
    return values, ""


def _variable(shell: Interpreter, state: State, part: Parameter) -> tuple[list[str], str]:
    """Look up `name` or `name[index]`. A plain value counts as an array of one item."""
    array = state.value(part.name)
    if not isinstance(array, dict):
        array = {} if array is None else {"0": array}
    key = "0"
    if part.index is not None:
        first = part.index[0] if len(part.index) == 1 else None
        if isinstance(first, Text) and first.text in ("@", "*"):
            if part.prefix != "!":
                return list(array.values()), first.text
            keys = list(array) if all(map(is_known, array.values())) else [UNKNOWN]
            return keys, first.text
        key = subscript(shell, state, part.index, array)
    if not is_known(key):  # It could be any item, so all are judged.
        return list(array.values()) or [UNKNOWN], "@"
    if key in array:
        return [array[key]], ""
    return ([UNKNOWN] if UNKNOWN in array.values() else []), ""


def _choose(
    shell: Interpreter, state: State, part: Parameter, values: list[str]
) -> list[Piece] | None:
    """Expand `${name:-word}` and its kin. None means the value itself."""
    joined = "".join(values)
    absent = not values or joined == UNSET or (part.operator[0] == ":" and not joined)
    # Bash expands the word only when it is used, but a branch that may not run is judged.
    word = pieces(shell, state, part.operands[0])
    word = [(text, SPLITS if kind == WRITTEN else kind) for text, kind in word]
    sign = part.operator[-1]
    if sign == "+":
        return [("", QUOTED if part.quoted else SPLITS)] if absent else word
    if sign == "?" or not absent:
        return None
    if sign == "=":
        state.assign(part.name, "".join(text for text, _ in word))
    return word or [("", QUOTED if part.quoted else SPLITS)]


def _slice(
    shell: Interpreter, state: State, part: Parameter, values: list[str], spread: str
) -> list[str]:
    from .arithmetic import evaluate

    numbers = [evaluate(shell, state, string(shell, state, word)) for word in part.operands]
    if not all(map(is_known, numbers + ([] if spread else values))):
        return [UNKNOWN]
    if part.name in ("@", "*"):
        items = state.arguments
    elif spread:
        items = values
    else:
        items = "".join(values)
    items = items[int(numbers[0]) :]
    items = items[: int(numbers[1])] if numbers[1:] else items
    return [items] if isinstance(items, str) else items


def _edit(shell: Interpreter, state: State, part: Parameter, values: list[str]) -> list[str]:
    operator = part.operator
    glob = pattern(shell, state, part.operands[0])
    new = string(shell, state, part.operands[1]) if part.operands[1:] else ""
    edited: list[str] = []
    for value in values:
        if value == UNSET:
            edited.append(value)
        elif operator == "@" or not is_known(glob) or len(value) > _LONGEST_MATCHED:
            edited.append(UNKNOWN)
        elif operator[0] in "^,":
            end = len(value) if len(operator) == 2 else 1
            start = value[:end].upper() if operator[0] == "^" else value[:end].lower()
            edited.append(start + value[end:])
        elif not is_known(value):
            # Taking off an ending leaves the known start as it is, at least up to its last slash.
            keeps_start = operator == "%" and "/" not in glob
            edited.append(value.partition(UNKNOWN)[0] + UNKNOWN if keeps_start else UNKNOWN)
        elif operator[0] == "/":
            edited.append(_replace(value, glob, new, operator[1:]))
        else:
            edited.append(_trim(value, glob, operator))
    return edited


def _trim(value: str, glob: str, operator: str) -> str:
    from .globs import matches

    cuts = range(len(value) + 1)
    for cut in reversed(cuts) if operator in ("##", "%") else cuts:
        if operator[0] == "#" and matches(glob, value[:cut]):
            return value[cut:]
        if operator[0] == "%" and matches(glob, value[cut:]):
            return value[:cut]
    return value


def _replace(value: str, glob: str, new: str, how: str) -> str:
    from .globs import has_wildcard, matches, plain

    if how in ("#", "%"):
        rest = _trim(value, glob, how * 2)
        if glob and rest == value:
            return value
        return new + rest if how == "#" else rest + new
    if not has_wildcard(glob):
        return value.replace(plain(glob), new, -1 if how else 1) if glob else value
    if len(value) > 200:
        return UNKNOWN
    done, at = "", 0
    while at < len(value):
        end = next((end for end in range(len(value), at, -1) if matches(glob, value[at:end])), None)
        if end is None:
            done, at = done + value[at], at + 1
            continue
        done, at = done + new, end
        if not how:
            break
    return done + value[at:]
