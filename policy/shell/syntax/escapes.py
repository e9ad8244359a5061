"""Backslash escapes, as `$'...'`, `printf` and `echo -e` read them."""

from __future__ import annotations

_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
_HEX = "0123456789abcdefABCDEF"
_DIGITS = {"x": 2, "u": 4, "U": 8}


def unescape(text: str) -> str:
    """Bytes that are given by number are decoded together, as a file name is."""
    data = bytearray()
    at = 0
    while (found := text.find("\\", at)) >= 0 and found + 1 < len(text):
        data += _encoded(text[at:found])
        letter, at = text[found + 1], found + 2
        if letter in _LETTERS:
            data += _LETTERS[letter].encode()
        elif letter in "01234567":
            digits = _run(text, found + 1, "01234567", 3)
            data.append(int(digits, 8) & 0xFF)
            at = found + 1 + len(digits)
        elif letter in _DIGITS and (digits := _run(text, at, _HEX, _DIGITS[letter])):
            number, at = int(digits, 16), at + len(digits)
            if letter == "x":
                data.append(number)
            else:
                data += chr(min(number, 0x10FFFF)).encode("utf-8", "replace")
        elif letter == "c" and at < len(text):
            data.append(ord(text[at]) & 0x1F)
            at += 1
        else:
            data += _encoded("\\" + letter)
    data += _encoded(text[at:])
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return data.decode("utf-8", "surrogateescape")


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")  # Keeps the marks of unknown text.


def _run(text: str, start: int, allowed: str, most: int) -> str:
    piece = text[start : start + most]
    return piece[: len(piece) - len(piece.lstrip(allowed))]
