"""JSON and SHA-256 without importing `json` or `hashlib`.

Either import costs a hook more than all its own work, so this module binds the C code that they
wrap. No other module of ours imports that code.
"""

from __future__ import annotations

import _json
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hashlib import sha256
    from typing import Any
elif sys.version_info >= (3, 12):
    from _sha2 import sha256
else:
    from _sha256 import sha256

# From about here, OpenSSL's faster hashing repays the import of hashlib.
_LARGE = 1 << 20


def _reject(value: object) -> object:
    raise TypeError(f"{type(value).__name__} has no JSON form")


_make_encoder: Any = _json.make_encoder
# markers, default, string encoder, indent, two separators, sort_keys, skipkeys, allow_nan
_encode = _make_encoder(
    None, _reject, _json.encode_basestring_ascii, None, ":", ",", False, False, True
)


class _Options:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


_options: Any = _Options
_scan = _json.make_scanner(_options)


def loads(text: str) -> Any:
    """Parse JSON as `json.loads` does, with the same errors."""
    text = text.strip(" \t\r\n")
    try:
        value, end = _scan(text, 0)
        if end == len(text):
            return value
    except (StopIteration, ValueError, SystemError):
        pass  # The bare scanner cannot word an error: it expects `json` to be loaded.
    import json

    return json.loads(text)


def dumps(value: object) -> str:
    """Return compact, ASCII-only JSON. A lone surrogate becomes its escape."""
    return "".join(_encode(value, 0))


def sha256_hex(data: bytes) -> str:
    if len(data) > _LARGE:
        import hashlib

        return hashlib.sha256(data).hexdigest()
    return sha256(data).hexdigest()
