"""Follow the segments of a large ledger side by side.

Hashing a line at a time is barely quicker than `sha256sum`, and threads cannot share that work.
A worker takes its segment's first link on trust; `Chain.join` then checks that link in order.
"""

from __future__ import annotations

import os
import re
import signal
import sys
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from itertools import repeat

from ..format import NO_HASH
from .chain import Chain

# Below this, starting workers costs more than they save.
LARGE_BYTES = 48 << 20
MOST_WORKERS = 4


def first_link(path: str) -> str:
    """Return the `prev` of a segment's first entry, passing over a fragment before it."""
    with open(path, "rb") as file:
        link = re.search(rb'"prev":"([0-9a-f]{64})"', file.read(1 << 16))
    return link[1].decode() if link else NO_HASH


@contextmanager
def stretches(
    segments: dict[int, str], sizes: list[int], wanted: Iterable[int]
) -> Generator[Iterable[Chain | None]]:
    """Give for each segment its own chain, or None if it has to be followed in its turn."""
    workers = min(_usable_cores(), MOST_WORKERS)
    if workers == 1 or sum(sizes) < LARGE_BYTES:
        yield repeat(None)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # Forked, because a hook's modules cannot be imported by a fresh interpreter.
    pool = ProcessPoolExecutor(workers, get_context("fork"), _follow_parent)
    try:
        yield pool.map(_stretch, segments, segments.values(), sizes, repeat(sorted(wanted)))
    finally:
        pool.shutdown(cancel_futures=True)


def _usable_cores() -> int:
    """A process may be confined to fewer than the machine has. macOS cannot do that."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does: a killed parent cannot tell us to."""
    from multiprocessing import parent_process
    from threading import Thread

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()


def _stretch(first: int, path: str, size: int, wanted: list[int]) -> Chain | None:
    chain = Chain(first - 1, first_link(path), wanted)
    with open(path, "rb") as stream:
        return None if chain.follow(path, stream, size, b"") else chain
