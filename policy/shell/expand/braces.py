"""Brace expansion: `a{b,c}` and `{1..3}`."""

from __future__ import annotations

from ...errors import LimitError
from ..limits import MAX_DEPTH, MAX_TEXT, MAX_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Other = TypeVar("Other")


def expand_braces(atoms: list[str | Other]) -> list[list[str | Other]]:
    """An atom is an unquoted character, or anything else, which is carried along untouched."""
    closes: dict[int, list[int]] = {}  # For each `{`, where its commas and its `}` are.
    opened: list[tuple[int, list[int]]] = []
    for at, atom in enumerate(atoms):
        if atom == "{":
            opened.append((at, []))
        elif opened and atom == ",":
            opened[-1][1].append(at)
        elif opened and atom == "}":
            start, commas = opened.pop()
            closes[start] = [*commas, at]

    def expand(start: int, end: int, depth: int) -> list[list[str | Other]]:
        if depth > MAX_DEPTH:
            raise LimitError(f"the command is nested more than {MAX_DEPTH} deep")
        groups: list[list[list[str | Other]]] = []
        count, plain, at = 1, start, start
        while at < end:
            marks = closes.get(at, [])
            choices: list[list[str | Other]] = []
            if len(marks) > 1:
                for before, after in zip([at, *marks], marks, strict=False):
                    choices += expand(before + 1, after, depth + 1)
                    _check(len(choices), end - start)
            elif marks and marks[0] - at < 64:
                inside = "".join(c if isinstance(c, str) else "?" for c in atoms[at + 1 : marks[0]])
                choices = [[item] for item in _sequence(inside)]
            if choices:
                count *= len(choices)
                _check(count, end - start)
                groups += [[atoms[plain:at]], choices]
                plain = marks[-1] + 1
            at = max(plain, at + 1)
        words: list[list[str | Other]] = [[]]
        for choices in (*groups, [atoms[plain:end]]):
            words = [word + choice for word in words for choice in choices]
        return words

    return expand(0, len(atoms), 0)


def _check(count: int, length: int) -> None:
    if count > MAX_WORDS or count * length > MAX_TEXT:
        raise LimitError(
            f"its braces expand to more than {MAX_WORDS:,} words or {MAX_TEXT >> 20} MB"
        )


def _sequence(inside: str) -> list[str]:
    pieces = inside.split("..")
    if len(pieces) not in (2, 3) or not inside.isascii():
        return []
    first, last, step = (*pieces, "1")[:3]
    letters = all(len(end) == 1 and end.isalpha() for end in (first, last))
    numbers = (step,) if letters else (first, last, step)
    if not all(number.removeprefix("-").isdigit() for number in numbers):
        return []
    low, high = (ord(first), ord(last)) if letters else (int(first), int(last))
    stride = (abs(int(step)) or 1) * (1 if low <= high else -1)
    _check((high - low) // stride + 1, 1)
    values = range(low, high + (1 if stride > 0 else -1), stride)
    padded = any(len(end) > 1 and end.lstrip("-").startswith("0") for end in (first, last))
    width = max(len(first), len(last)) if padded else 0
    return [chr(value) if letters else f"{value:0{width}}" for value in values]
