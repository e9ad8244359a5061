"""Tell whether a file is what it was, reading it only when its status has changed.

A mark is a file's stamp and its content. The stamp holds the change time, which no program can set.
The content is the file's mode and its hash as a git blob, so that it compares with a commit's too.
Either may be empty: the stamp of a file so new that a second write could leave its times alone,
and the content of one that was too large or came too late. Touching that one changes it.
"""

import os
import stat
import time
from collections.abc import Collection, Mapping, Sequence

from ...common.git import blob_id, is_checkout_of

MAX_BYTES = 64 << 20
READ_SECONDS = 10  # Of one snapshot. The next run's reads on from there.
_TOO_NEW = 2 * 10**9  # The coarsest clock that a file system has.

Mark = Sequence[str]
Marks = dict[str, Mark]


class Marker:
    """Marks files for one snapshot. With `fill`, known files that lack a content are read."""

    def __init__(self, known: Mapping[str, Mark], *, fill: bool) -> None:
        self._known, self._fill = known, fill
        self._settled = time.time_ns() - _TOO_NEW
        self._seconds: float = READ_SECONDS

    def mark(self, path: str, status: os.stat_result) -> Mark:
        stamp = f"{status.st_ino:x} {status.st_size:x} {status.st_ctime_ns:x}"
        known = self._known.get(path)
        if known and known[0] == stamp and (known[1] or not self._fill):
            return known
        began = time.monotonic()
        data = _read(path) if self._seconds > 0 else None
        if data is None:
            return [stamp, ""]
        # A checkout sets the group's write bit by the umask, which differs for cron and a login.
        content = f"{status.st_mode & ~stat.S_IWGRP:o} {blob_id(data)}"
        self._seconds -= time.monotonic() - began
        return [stamp if status.st_ctime_ns < self._settled else "", content]


def same(one: Mark | None, other: Mark | None) -> bool:
    if one is None or other is None:
        return one is other
    return one[1] == other[1] if one[1] and other[1] else one[0] == other[0] != ""


def differing(before: Marks, now: Marks) -> list[str]:
    changed = [path for path, mark in now.items() if not same(mark, before.get(path))]
    return sorted([*changed, *before.keys() - now.keys()])


def is_one_of(path: str, mark: Mark | None, blobs: Collection[str]) -> bool:
    """Whether checking out one of these blobs would leave the path as it is."""
    if mark is None:
        return any(not blob.strip("0") for blob in blobs)
    if mark[1].partition(" ")[2] in blobs:
        return True
    data = _read(path) if blobs else None
    return data is not None and is_checkout_of(data, blobs)


def _read(path: str) -> bytes | None:
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            return os.readlink(os.fsencode(path))
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_BYTES:
            return None
        # It may have become a pipe or a link since.
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb", 0) as file:
            return file.read()
    except OSError:
        return None
