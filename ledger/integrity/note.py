"""A checkpoint's note: one line of text that names the ledger's head at some moment.

    hedgerow-checkpoint v1 project:<name> ledger:<32 hex> entries:<decimal> head:<64 hex>
    previous:<64 hex> time:<UTC time>[ signature:<base64 without padding>]

The body is everything before the signature, joined by single spaces. It is what gets signed, and
what the next note's `previous` is the SHA-256 of. A note has no "=", quotes or backslashes, so
that mail and log formats leave it alone.
"""

from __future__ import annotations

import hashlib
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .. import layout

MARKER = "hedgerow-checkpoint"

# Mail wraps a note between words and quotes each line; syslog spells a newline as #012.
_GAP = r"(?:[\s>]|#01[25])+"
_NOTE = re.compile(
    _GAP.join(
        [
            MARKER,
            "v1",
            r"project:([\w.-]+)",
            "ledger:([0-9a-f]{32})",
            r"entries:([1-9]\d{0,14})",
            "head:([0-9a-f]{64})",
            "previous:([0-9a-f]{64})",
            r"time:([\dT:.-]+Z)",
        ]
    )
    + f"(?:{_GAP}signature:([A-Za-z0-9+/]+))?",
    re.ASCII,
)
_START = re.compile(rf"{MARKER}{_GAP}v\d")


@dataclass(frozen=True)
class Note:
    project: str
    ledger: str
    entries: int
    head: str
    previous: str
    time: str
    signature: str | None = None

    @property
    def body(self) -> str:
        return (
            f"{MARKER} v1 project:{self.project} ledger:{self.ledger} entries:{self.entries} "
            f"head:{self.head} previous:{self.previous} time:{self.time}"
        )

    @cached_property
    def hash(self) -> str:
        return hashlib.sha256(self.body.encode()).hexdigest()

    def __str__(self) -> str:
        return f"{self.body} signature:{self.signature}" if self.signature else self.body


def project_name(state: str) -> str:
    """Return the state folder's name. It outlives a wiped ledger, so it ties old notes to new."""
    return re.sub(r"[^A-Za-z0-9._-]", "_", os.path.basename(os.path.abspath(state)))


def find_notes(data: bytes) -> tuple[list[Note], int]:
    """Return the notes anywhere in `data`, and how many more begin there but cannot be read."""
    # Quoted-printable mail breaks a long line anywhere, with "=" at the break.
    text = re.sub(r"=\r?\n", "", data.decode(errors="replace"))
    notes = [
        Note(match[1], match[2], int(match[3]), match[4], match[5], match[6], match[7])
        for match in _NOTE.finditer(text)
    ]
    return notes, len(_START.findall(text)) - len(notes)


def note_files(state: str) -> list[Path]:
    """Return the ledger's own checkpoints, oldest first."""
    return sorted(Path(layout.checkpoints_folder(state)).glob("*.txt"), key=str)


def read_note(file: Path) -> Note | None:
    notes, _ = find_notes(file.read_bytes())
    return notes[0] if len(notes) == 1 else None
