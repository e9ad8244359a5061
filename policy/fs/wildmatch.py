"""Match one name as git does. It differs from `fnmatch` in escapes, classes and bad patterns."""

from __future__ import annotations

import os

_DIGITS = b"0123456789"
_LOWER = b"abcdefghijklmnopqrstuvwxyz"
_LETTERS = _LOWER + _LOWER.upper()
_VISIBLE = bytes(range(33, 127))
_CLASSES = {
    b"alnum": _LETTERS + _DIGITS,
    b"alpha": _LETTERS,
    b"blank": b" \t",
    b"cntrl": bytes([*range(32), 127]),
    b"digit": _DIGITS,
    b"graph": _VISIBLE,
    b"lower": _LOWER,
    b"print": _VISIBLE + b" ",
    b"punct": _VISIBLE.translate(None, _LETTERS + _DIGITS),
    b"space": b" \t\n\r",
    b"upper": _LOWER.upper(),
    b"xdigit": _DIGITS + b"abcdefABCDEF",
}
_ANY = frozenset(range(256))


def wildmatch(pattern: str, name: str) -> bool:
    """Whether a pattern fits a name, byte by byte. One that is malformed fits nothing."""
    try:
        rest, text = os.fsencode(pattern), os.fsencode(name)
    except UnicodeEncodeError:  # A part of it is not known.
        return False
    reached: set[int] = {0}  # Each number of bytes that the pattern so far can stand for.
    while rest and reached:
        if rest.startswith(b"*"):
            reached, rest = set(range(min(reached), len(text) + 1)), rest[1:]
        else:
            members, rest = _next_byte(rest)
            reached = {n + 1 for n in reached if n < len(text) and text[n] in members}
    return len(text) in reached


def _next_byte(pattern: bytes) -> tuple[frozenset[int], bytes]:
    """Return the bytes that the start of a pattern stands for, and the rest of the pattern."""
    if pattern.startswith(b"?"):
        return _ANY, pattern[1:]
    if pattern.startswith((b"[!", b"[^")):
        members, rest = _bracketed(pattern[2:])
        return _ANY - members if members else members, rest
    if pattern.startswith(b"["):
        return _bracketed(pattern[1:])
    byte, rest = _literal(pattern)
    return frozenset(byte), rest


def _literal(pattern: bytes) -> tuple[bytes, bytes]:
    pattern = pattern.removeprefix(b"\\")
    return pattern[:1], pattern[1:]


def _bracketed(rest: bytes) -> tuple[frozenset[int], bytes]:
    """Read what follows `[`. If it is never closed, or names no real class, it has no members."""
    members: set[int] = set()
    previous = b""
    while rest:
        if members and rest.startswith(b"]"):
            return frozenset(members), rest[1:]
        inside, _, after = rest[2:].partition(b"]")
        if rest.startswith(b"[:") and inside.endswith(b":"):
            if inside[:-1] not in _CLASSES:
                break
            members.update(_CLASSES[inside[:-1]])
            previous, rest = b"", after
        elif previous and rest.startswith(b"-") and rest[1:2] not in (b"", b"]"):
            last, rest = _literal(rest[1:])
            members.update(range(previous[0], max(last, default=0) + 1))
            previous = b""
        else:
            previous, rest = _literal(rest)
            members.update(previous)
    return frozenset(), b""
