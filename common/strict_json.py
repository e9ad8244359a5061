"""Read a JSON file that a person edits, and name the line of each usual mistake."""

import json
import re
from typing import Any

from .errors import InputError

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|//|/\*|[#{}\[\]:,\']|[^\s"#{}\[\]:,\'/]+')


def parse(text: str, file: str) -> Any:
    """Return the JSON value in `text`. `file` is for the message of an InputError."""
    if not text.strip():
        raise InputError(f"{file} is empty. Restore it, or delete it and run `hedgerow install`.")
    if "\0" in text:
        raise InputError(f"{file} is not UTF-8 text. Save it as UTF-8.")
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        _find_mistake(text, error.pos, file)
        place = f"{file}:{error.lineno}:{error.colno}"
        raise InputError(f"{place}: not JSON ({error.msg.removesuffix(' at')}).") from None
    except (RecursionError, ValueError):
        raise InputError(f"{file}: a value is nested too deeply or is too long.") from None
    _find_mistake(text, len(text), file)
    return value


def _find_mistake(text: str, end: int, file: str) -> None:
    """Raise for the first comment, trailing comma or repeated key that starts before `end`."""

    def mistake(token: re.Match[str], problem: str) -> InputError:
        return InputError(f"{file}:{text.count(chr(10), 0, token.start()) + 1}: {problem}")

    keys: list[set[str]] = []
    previous = None
    for token in _TOKEN.finditer(text):
        if token.start() > end and not (previous and previous[0] == ","):
            return
        if token[0] in ("//", "/*", "#"):
            raise mistake(token, "JSON has no comments. Remove this one.")
        if token[0] == "'":
            raise mistake(token, "JSON has no single quotes. Use double ones.")
        if token[0] in "{[":
            keys.append(set())
        elif token[0] in "}]" and keys:
            keys.pop()
            if previous and previous[0] == ",":
                raise mistake(previous, f"a trailing comma before {token[0]}. Remove it.")
        elif token[0] == ":" and previous and keys and token.start() < end:
            key = json.loads(previous[0]) if previous[0].startswith('"') else previous[0]
            if key in keys[-1]:
                raise mistake(previous, f'duplicate key "{key}". Merge the two.')
            keys[-1].add(key)
        previous = token
