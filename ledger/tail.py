"""What the ledger already holds about the calls of one batch.

A batch has only just ended, so its entries are near the end. They are found by searching the
bytes backwards, which is sound because a quote inside a JSON string is always escaped.
"""

from __future__ import annotations

import os

from ..common.lean import dumps
from . import layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

UNSEEN = "unseen"  # no entry: the guard was not asked
OPEN = "open"  # the guard let it by, and nothing followed
SETTLED = "settled"  # the guard refused it, or it has an outcome

_BLOCK = 1 << 16
# With more than a whole segment written during one batch, its first calls count as unseen.
_SEGMENTS = 2


def standings(state: str, session: str | None, ids: list[str | None]) -> dict[str | None, str]:
    """Say for each tool_use_id whether it is UNSEEN, OPEN or SETTLED."""
    found: dict[str | None, str] = dict.fromkeys(ids, UNSEEN)
    in_session = f',"session":{dumps(session)},'
    sought = {each: f'{in_session}"tool_use_id":{dumps(each)},'.encode() for each in ids}
    for block in _blocks_backwards(state):
        start = _run_start(block, in_session.encode())
        for each, needle in list(sought.items()):
            at = block.rfind(needle, max(start, 0))
            if at >= 0:
                line = _line_at(block, at)
                settled = b',"kind":"outcome",' in line or b',"answer":"deny",' in line
                found[each] = SETTLED if settled else OPEN
                del sought[each]
        if start >= 0 or not sought:
            break
    return found


def _run_start(block: bytes, in_session: bytes) -> int:
    """Where this run of the session began, or -1. Compaction also starts a session, mid-run."""
    at = len(block)
    while (at := block.rfind(b',"kind":"session-start",', 0, at)) >= 0:
        line = _line_at(block, at)
        if in_session in line and b'"source":"compact"' not in line:
            break
    return at


def _line_at(block: bytes, at: int) -> bytes:
    return block[block.rfind(b"\n", 0, at) + 1 : at] + block[at:].partition(b"\n")[0]


def _blocks_backwards(state: str) -> Iterator[bytes]:
    """Yield runs of whole lines, newest first."""
    for path in list(layout.segments(state).values())[: -_SEGMENTS - 1 : -1]:
        with open(path, "rb", buffering=0) as file:
            end, carried = file.seek(0, os.SEEK_END), b""
            while end:
                start = max(0, end - _BLOCK)
                block = os.pread(file.fileno(), end - start, start) + carried
                carried, _, whole = block.partition(b"\n") if start else (b"", b"", block)
                yield whole
                end = start
