"""Follow the hash chain through segments, and say exactly where it breaks. No I/O.

A segment gets a quick pass that hashes each line and compares the next line's opening, parsing
nothing. Only if that stumbles (on damage, a fragment or one of the ledger's own entries) is the
segment read again with care.
"""

from __future__ import annotations

from binascii import hexlify
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from hashlib import sha256

from .findings import Finding, span_is
from .line import NO_HASH, OPENING, OWN_KINDS, is_fragment
from .read import Entry, covers, parse

_ORDINARY = OPENING + b'"time"'


class Chain:
    """The chain so far. `hashes` collects the hash of each entry named in `wanted`."""

    def __init__(self, seq: int = 0, head: str = NO_HASH, wanted: Iterable[int] = ()) -> None:
        self.seq = seq
        self.head = head
        self.hashes = {seq: head}
        self.own: list[Entry] = []
        self.torn = 0  # bytes after the last entry that no recovery entry covers yet
        self.place: tuple[str | None, int | None] = None, None  # of the last entry
        self._start = seq
        self._wanted = sorted(wanted)

    def follow(self, file: str, data: bytes, later: bytes = b"") -> Finding | None:
        """Go through one segment. `later` is whatever records the hash of its last entry."""
        lines = data.split(b"\n")
        if self._quickly(file, lines):
            return None
        if not lines[-1]:
            lines.pop()
        strays = 0
        for index, line in enumerate(lines):
            entry = parse(line)
            if entry is None:
                strays += 1
                continue
            start = index - strays
            if strays and not covers(entry, b"\n".join([*lines[start:index], b""])):
                return self._diagnose(file, lines, start, later)
            if not line.startswith(self._opening()):
                return self._diagnose(file, lines, index, later)
            strays = 0
            self._advance(file, index + 1, [hexlify(sha256(line).digest())])
            if entry.get("kind") in OWN_KINDS:
                self.own.append(entry)
        if strays:
            rest = b"\n".join(lines[-strays:]) + b"\n" * data.endswith(b"\n")
            if not is_fragment(rest, self.seq + 1, self.head):
                return self._diagnose(file, lines, len(lines) - strays, later)
            self.torn = len(rest)
        return None

    def _quickly(self, file: str, lines: list[bytes]) -> bool:
        # A fragment may open correctly. It shows by the line after it, unless it is the last.
        if len(lines) < 2 or lines[-1] or parse(lines[-2]) is None:
            return False
        lines = lines[:-1]
        hashes = [hexlify(sha256(line).digest()) for line in lines]
        links = enumerate([self.head.encode(), *hashes], self.seq + 1)
        if not all(map(bytes.startswith, lines, map(_ORDINARY.__mod__, links))):
            return False
        self._advance(file, len(lines), hashes)
        return True

    def _advance(self, file: str, line: int, hashes: list[bytes]) -> None:
        first, self.seq = self.seq + 1, self.seq + len(hashes)
        wanted = self._wanted
        for seq in wanted[bisect_left(wanted, first) : bisect_right(wanted, self.seq)]:
            self.hashes[seq] = hashes[seq - first].decode()
        self.head, self.place = hashes[-1].decode(), (file, line)

    def _opening(self) -> bytes:
        return OPENING % (self.seq + 1, self.head.encode())

    def _diagnose(self, file: str, lines: list[bytes], index: int, later: bytes) -> Finding:
        """Name the damage at `lines[index]`, where the next entry should have been."""
        due, line, after = self.seq + 1, lines[index], lines[index + 1 :]
        entry = parse(line) or {}
        seq, prev = entry.get("seq", due), entry.get("prev")

        def here(kind: str, message: str, bad: int = due) -> Finding:
            return Finding(kind, bad, message, file, index + 1)

        if any(each.startswith(self._opening()) and parse(each) for each in after):
            if seq > due and sum(each.startswith(line[:90]) for each in lines) == 1:
                return here("reordered", f"entry {seq} is in the place of entry {due}")
            return here("inserted", f"a line was inserted before entry {due}")
        if prev != self.head and seq > due:
            return here("missing", f"{span_is(due, seq - 1)} missing")
        if prev != self.head and seq < due:
            if seq == self.seq > 0 and hexlify(sha256(line).digest()).decode() != self.head:
                return here("inserted", f"two different lines claim to be entry {seq}", seq)
            return here("inserted", f"entry {seq} comes again where entry {due} should be")
        if not isinstance(prev, str) or prev == self.head or self.seq == self._start:
            return here("edited", f"the line where entry {due} should be is not that entry")

        # Either this line's `prev` was changed or the entry before it was. If putting our hash back
        # gives the line that later entries remember, it was this line's.
        mended = line.replace(prev.encode(), self.head.encode(), 1)
        if hexlify(sha256(mended).digest()) in b"".join([*after[:8], later]):
            message = f"entry {due} was edited: its link to entry {self.seq} was changed"
            return Finding("edited", due, message, file, index + 1, prev, self.head)
        message = f"entry {self.seq} was edited: it is not what entry {due} recorded"
        return Finding("edited", self.seq, message, *self.place, prev, self.head)
