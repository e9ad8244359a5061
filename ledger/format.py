"""The bytes of one entry, in format version 1.

An entry is a line of ASCII JSON that opens with exactly

    {"v":1,"seq":<decimal>,"prev":"<64 lower-case hex digits>",

`seq` counts from 1. `prev` is the SHA-256 of the entry before, without its newline, and all zeros
in entry 1. The opening is fixed so that a chain can be checked without parsing JSON.

`time` comes next, except in the ledger's entries about itself (OWN_KINDS), where `kind` does.
Verify has to read those, and this lets it spot them at no cost.
"""

from __future__ import annotations

import time

from ..common.lean import dumps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

VERSION = 1
NO_HASH = "0" * 64
OPENING = b'{"v":1,"seq":%d,"prev":"%s",'
OWN_KINDS = ("recovery", "archive", "set-aside")


def now() -> str:
    return time_text(time.time_ns())


def time_text(since_epoch: int) -> str:
    """Return a time, given in nanoseconds, as entries hold it."""
    seconds, nanoseconds = divmod(since_epoch, 10**9)
    clock = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
    return f"{clock}.{nanoseconds // 10**6:03d}Z"


def encode(seq: int, prev: str, kind: str, fields: dict[str, object], at: str = "") -> bytes:
    """Return an entry, without its newline. `at` is its time, if that is not now."""
    at = at or now()
    entry: dict[str, object] = {"v": VERSION, "seq": seq, "prev": prev}
    entry |= {"kind": kind, "time": at} if kind in OWN_KINDS else {"time": at, "kind": kind}
    if taken := entry.keys() & fields.keys():
        raise ValueError(f"the ledger sets these keys itself: {sorted(taken)}")
    entry |= fields
    text = dumps(entry)
    if "\\ud" in text:
        text = dumps(_without_lone_surrogates(entry))
    return text.encode()


def _without_lone_surrogates(value: Any) -> Any:
    """Spell each one out as text, since strict JSON readers reject a line that holds one."""
    whole = value
    if isinstance(whole, str):
        return whole.encode("utf-8", "backslashreplace").decode()
    if isinstance(whole, (list, tuple)):
        return [_without_lone_surrogates(item) for item in value]
    if isinstance(whole, dict):
        return dict(_without_lone_surrogates(pair) for pair in value.items())
    return value


def is_fragment(rest: bytes, seq: int, prev: str) -> bool:
    """Could a crash have left `rest`, which holds no whole entry, where entry `seq` belongs?

    Bytes after the last newline may be anything: a power cut leaves zeros. A line with a newline
    got it from a recovery that was itself cut short, so it must start as the entry would have.
    """
    opening = OPENING % (seq, prev.encode())
    return all(
        line and opening.startswith(line[: len(opening)].rstrip(b"\0"))
        for line in rest.split(b"\n")[:-1]
    )
