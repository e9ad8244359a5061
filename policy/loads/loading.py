"""Tell whether a command only loads, or only runs, a file that it reads."""

from __future__ import annotations

from ..access import READ
from ..fs.paths import UNKNOWN, UNSET, expand_home, last_name
from .printing import prints_environment
from .table import ANY_PROGRAM, INTERPRETERS, KEY_SIGNS, OPERAND, ROWS, VARIABLES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..access import Access
    from ..effects import Effects

_ENV, _KEY, _SETTINGS = _WAYS = ("env", "key", "settings")
_SEPARATORS = str.maketrans(dict.fromkeys("=@:,;<'\"()", " "))


def is_loaded(access: Access, effects: Effects, home: str) -> bool:
    """Whether each use that its command makes of the path is one by which it is loaded."""
    command = access.command
    if command is None:
        return False
    words = [_without_unknowns(word) for word in command.spellings[0]]
    path = _without_unknowns(access.path)
    row = _row(command.program, guessed=access.guessed)
    ways = [
        way
        for name, way in VARIABLES.items()
        if path in _without_unknowns(command.variables.get(name, "")).split(":")
    ]
    for at in range(1, len(words)):
        if _mentions(words[at], path, home):
            options = set(_options_for(words, at, path, home))
            if "--" in words[:at] and not access.guessed:
                options.clear()  # After it, what looks like an option is an operand.
            ways.append(next((way for way in _WAYS if options & row[way]), ""))
    # More reads than mentions: inline code or a list of names opens the file as well.
    if _reads_like(access, effects) > len(ways) or not all(_suits(way, path) for way in ways):
        return False
    if _would_print(row, words):
        return False
    return _ENV not in ways or not prints_environment(words, command.input)


def is_activated(access: Access, effects: Effects) -> bool:
    """Whether it is a virtual environment's `activate`, and is only sourced."""
    if access.command or not last_name(access.path).startswith("activate"):
        return False
    sourced = (["source", access.path], [".", access.path])
    times = sum(command.spellings[0] in sourced for command in effects.commands)
    return _reads_like(access, effects) <= times


def is_script(access: Access, effects: Effects) -> bool:
    """Whether it is a program that an interpreter is told to run: `node node_modules/x/cli`."""
    command = access.command
    if command is None or command.program.rstrip("0123456789.") not in INTERPRETERS:
        return False
    is_program = "/bin/" in access.path or "node_modules/" in access.path
    is_first = command.spellings[0][1:2] == [access.path]
    return is_program and is_first and _reads_like(access, effects) == 1


def _reads_like(access: Access, effects: Effects) -> int:
    """Count the times that the command of an access reads its path."""
    return sum(
        each.command is access.command and (each.kind, each.path) == (READ, access.path)
        for each in effects.accesses
    )


def _suits(way: str, path: str) -> bool:
    """Whether a file may be loaded in this way. A parser quotes lines that it cannot read."""
    name = last_name(path)
    is_key = any(sign in name for sign in KEY_SIGNS)
    if way == _ENV:
        return not is_key and ("env" in path or ".vars" in name or not path.startswith("/"))
    if way == _SETTINGS:
        return not is_key and not name.startswith((".env", ".dev.vars"))
    return way == _KEY


def _row(program: str, *, guessed: bool) -> dict[str, set[str]]:
    """Return the words of each clause that applies to a program."""
    names = {program, program.rstrip("0123456789.")}
    texts = [text for programs, text in ROWS.items() if names & set(programs.split())]
    if guessed and not any(text.startswith(_ENV) for text in texts):
        texts.append(ANY_PROGRAM if not texts else ANY_PROGRAM.rpartition("|")[0])
    row = {name: set[str]() for name in (*_WAYS, "unless", "despite")}
    for clause in (clause for text in texts for clause in text.split("|")):
        name, *words = clause.split()
        row[name].update(words)
    return row


def _would_print(row: dict[str, set[str]], words: list[str]) -> bool:
    own = set(words[: words.index("--")] if "--" in words else words)
    if words[0] == "curl" and "--netrc-file" in own:
        short = "".join(word for word in own if word[:1] == "-" and word[1:].isalpha())
        if "v" in short or "--verbose" in own:
            return True  # It shows the header that it makes of the password.
    return bool(own & row["unless"]) and not own & row["despite"]


def _without_unknowns(text: str) -> str:
    return text.replace(UNKNOWN, "").replace(UNSET, "")


def _mentions(word: str, path: str, home: str) -> bool:
    parts = [word, *word.translate(_SEPARATORS).split()]
    if any(expand_home(part, home) == path for part in parts):
        return True
    return word.endswith(path) and (word.startswith("-") or word[: -len(path)][-1:] in "=@")


def _options_for(words: list[str], at: int, path: str, home: str) -> Iterator[str]:
    """Yield the names under which a row may list the option whose value `words[at]` gives."""
    word, before = words[at], words[at - 1]
    if expand_home(word, home) == path:
        yield from (before, OPERAND)
        if before[:1] == "-" and before[1:].isalpha() and len(before) <= 4:
            yield "-" + before[-1]  # The last of several short options, as in `-vi`.
    elif word[:1] == "-" and expand_home(word[2:], home) == path:
        yield word[:2]
    else:
        for setting in word.removeprefix("-o").split(","):
            name, _, value = setting.replace(" ", "=", 1).partition("=")
            if expand_home(value, home) == path:
                yield name if name.startswith("-") else f"{name}="
        name, _, value = word.partition("=")
        if value == path and name.startswith("-"):
            # `readings.py` spells `-e x` as `--e=x`.
            yield name[1:] if len(name) == 3 else name
