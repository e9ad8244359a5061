"""The files and commands that an awk program names: `getline <`, `print >`, pipes and `system`."""

from __future__ import annotations

import re

from .....fs.paths import UNKNOWN

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|(?<![\w)\] ])\s*/(?:[^/\\\n]|\\.)+/|\$?\w+|>>|\|\||\n|\S')
_ENDS = (";", "\n", "{", "}", ")", "|", ">", "&")


def uses(program: str, variables: dict[str, str]) -> list[tuple[str, str]]:
    tokens: list[str] = _TOKEN.findall(program)
    found: list[tuple[str, str]] = []
    statement, depth = "", 0

    def value(start: int) -> str:
        text = ""
        for token in tokens[start : start + 20]:
            if token in _ENDS:
                break
            if token != "(":
                text += token[1:-1] if token.startswith('"') else variables.get(token, UNKNOWN)
        return text

    for at, token in enumerate(tokens):
        if token in ("print", "printf", "getline"):
            statement, depth = token, 0
        elif token in (";", "\n", "{", "}"):
            statement = ""
        elif token in ("(", ")"):
            depth += 1 if token == "(" else -1
        elif token == "=" and at and tokens[at + 1 :] and tokens[at + 1].startswith('"'):
            variables = variables | {tokens[at - 1]: value(at + 1)}
        elif token == "system":
            found.append(("shell", value(at + 1)))
        elif token == "|" and at and tokens[at + 1 : at + 2] == ["getline"]:
            found.append(("shell", value(at - 1)))
        elif token == "<" and statement == "getline" and not depth:
            found.append(("read", value(at + 1)))
        elif token in (">", ">>", "|") and statement.startswith("print") and not depth:
            found.append(("shell" if token == "|" else "write", value(at + 1)))
    return found
