"""Read JSON without importing `json`, which would double the time of a hook."""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeGuard


class _Options:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


_options: Any = _Options
_scan = _json.make_scanner(_options)


def loads(text: str) -> Any:
    """As `json.loads`, with the same errors."""
    text = text.strip(" \t\r\n")
    try:
        value, end = _scan(text, 0)
        if end == len(text):
            return value
    except (StopIteration, ValueError, SystemError):
        pass  # The bare scanner cannot word an error: it expects `json` to be loaded.
    import json

    return json.loads(text)


def is_object(value: object) -> TypeGuard[dict[str, object]]:
    return isinstance(value, dict)


def is_array(value: object) -> TypeGuard[list[object]]:
    return isinstance(value, list)
