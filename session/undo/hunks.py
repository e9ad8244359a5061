"""The hunks of a unified diff, in time that grows little faster than the files.

`difflib` alone takes time that grows with the square of the lines. So a large file is first cut at
the lines that occur once on each side, as in a patience diff, and `difflib` gets the pieces.
"""

import io
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from difflib import Match, SequenceMatcher

_MOST_PAIRS = 2000 * 2000  # Of lines. A larger piece with no such line is shown as replaced whole.


def hunks(old: bytes, new: bytes) -> Iterator[bytes]:
    """Yield each hunk's heading and its lines."""
    # Not `splitlines`, which also ends a line at a lone carriage return.
    before, after = io.BytesIO(old).readlines(), io.BytesIO(new).readlines()
    for group in _Matcher(before, after).get_grouped_opcodes():
        first, last = group[0], group[-1]
        yield b"@@ -%b +%b @@\n" % (_range(first[1], last[2]), _range(first[3], last[4]))
        for kind, old_start, old_end, new_start, new_end in group:
            sign = b" " if kind == "equal" else b"-"
            yield from (sign + line for line in before[old_start:old_end])
            if kind != "equal":
                yield from (b"+" + line for line in after[new_start:new_end])


class _Matcher(SequenceMatcher[bytes]):
    """Has our matches, and `difflib`'s way of grouping them."""

    def __init__(self, old: list[bytes], new: list[bytes]) -> None:
        super().__init__(None, [], [])
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new = self._old, self._new
        anchors = _anchors(old, new) if len(old) * len(new) > _MOST_PAIRS else []
        found: list[Match] = []
        a = b = 0
        for old_end, new_end in (*anchors, (len(old) - 1, len(new) - 1)):
            for at, to, size in _matches(old[a : old_end + 1], new[b : new_end + 1]):
                last = found[-1] if found else None
                if last and (last.a + last.size, last.b + last.size) == (a + at, b + to):
                    found[-1] = Match(last.a, last.b, last.size + size)
                elif size:
                    found.append(Match(a + at, b + to, size))
            a, b = old_end + 1, new_end + 1
        return [*found, Match(len(old), len(new), 0)]


def _matches(old: list[bytes], new: list[bytes]) -> Iterator[tuple[int, int, int]]:
    """Yield the start on each side and the length of each run of equal lines, in order."""
    head = _same_start(old, new)
    tail = _same_start(old[head:][::-1], new[head:][::-1])
    middles = old[head : len(old) - tail], new[head : len(new) - tail]
    yield 0, 0, head
    if 1 < len(middles[0]) * len(middles[1]) <= _MOST_PAIRS:
        blocks = SequenceMatcher(None, *middles).get_matching_blocks()
        yield from ((head + at, head + to, size) for at, to, size in blocks)
    yield len(old) - tail, len(new) - tail, tail


def _same_start(old: list[bytes], new: list[bytes]) -> int:
    differing = (at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(old), len(new)))


def _anchors(old: list[bytes], new: list[bytes]) -> list[tuple[int, int]]:
    """Return the places of the most lines that occur once on each side, and in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: at for at, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    ends: list[int] = []  # For each length, the lowest place in `new` at which a chain ends.
    links: dict[int, tuple[int, int]] = {}  # By that place: the one in `old`, and the link before.
    for at, line in enumerate(old):
        if (to := places.get(line)) is not None:
            length = bisect(ends, to)
            links[to] = (at, ends[length - 1] if length else -1)
            ends[length : length + 1] = [to]
    chain: list[tuple[int, int]] = []
    to = ends[-1] if ends else -1
    while to >= 0:
        chain.append((links[to][0], to))
        to = links[to][1]
    return chain[::-1]


def _range(start: int, end: int) -> bytes:
    size = end - start
    return b"%d" % end if size == 1 else b"%d,%d" % (start + 1 if size else start, size)
