"""Find the JSON objects in a text, whatever lies around them.

One scanner serves every layout: a single object, an array, one object a line, pretty or not, with
log text between. It holds one object at a time. It uses the standard decoder, which can stop at
an object's end and takes the lone surrogates that Claude Code writes when it shortens a text.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

Record = dict[str, Any]

LONGEST_RECORD = 16 << 20  # In characters.
_CHUNK = 1 << 16
# An object nested in a broken one is tried too: it may be the next record. This bounds the work.
_MOST_RETRIES = 20
_OPENING = re.compile(r'\{\s*(?:"(?:[^"\\\n]|\\.){0,200}(?:"\s*(?::|\Z)|\\?\s*\Z)|\Z)')
_LAST_WORD = re.compile(r"[\w\\.+-]{0,12}\s*\Z")  # A text may end inside `false` or an escape.
_OURS = re.compile(r'"(?:type|session_?[iI]d|parentUuid|duration_api_ms|is_error|seq)"')
# What CI and `docker logs -t` put before every line, and so inside a pretty-printed object.
_LINE_STAMP = re.compile(r"\n(?:[^\t\n{]*\t){0,2}\[?\d{4}-\d\d-\d\d[T ]\d\d:[\d:.,+-]+Z?\]? ")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_decode = json.JSONDecoder().raw_decode


@dataclass(frozen=True)
class Break:
    """A record that could not be read."""

    why: str
    unreadable: bool = False  # Whether the file itself cannot be read, whatever the run did.


NOT_TEXT = Break("it is not UTF-8 text. Save it as UTF-8", unreadable=True)


def records(file: IO[str]) -> Iterator[Record | Break]:
    """Yield each JSON object in a file, and a Break for each that is damaged."""
    text, at, line = "", 0, 1
    ended, trouble, retries = False, -1, 0
    has_nul = has_record = False  # A log that a crash padded with NULs still has its records.
    while True:
        opening = _OPENING.search(text, at)
        start = opening.start() if opening else len(text)
        if opening:
            try:
                record, at = _decode(text, start)
            except (ValueError, RecursionError) as error:
                stop = _stop(error, text, start)
                short = _LAST_WORD.match(text, stop) is not None
                too_long = short and len(text) - start > LONGEST_RECORD
                if ended or too_long or not short:
                    retries = retries + 1 if stop == trouble else 0
                    if not retries and (short or _OURS.search(text, start, stop)):
                        what = "is over 16 MB" if too_long else "is cut short or damaged"
                        where = line + text.count("\n", 0, start)
                        yield Break(f"the record at line {where} {what}")
                    retry = isinstance(error, json.JSONDecodeError) and retries < _MOST_RETRIES
                    trouble, at = stop, start + 1 if retry else stop
                    continue
            else:
                has_record = True
                yield record
                continue
        if ended:
            if has_nul and not has_record:
                yield NOT_TEXT
            return
        wanted = max(_CHUNK, min(len(text) - start, LONGEST_RECORD // 4))
        more = file.read(wanted)
        ended = len(more) < wanted
        more += "" if ended else file.readline(_CHUNK)
        has_nul = has_nul or "\0" in more
        line += text.count("\n", 0, start)
        text = _COLOUR.sub("", _LINE_STAMP.sub("\n", text[start:] + more))
        at, trouble = 0, -1


def _stop(error: Exception, text: str, start: int) -> int:
    """How far the decoder got."""
    if not isinstance(error, json.JSONDecodeError):
        return max(text.find("\n", start), 0) or len(text)
    return len(text) if error.msg.startswith("Unterminated") else error.pos
