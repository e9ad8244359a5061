"""Read a child's output until the child ends, though what it left behind may hold the pipe."""

import os
import select
import subprocess
import time
from collections.abc import Iterator

_BLOCK = 1 << 16
_MOST_BLOCKS_LEFT = 64  # More than any pipe holds.


def output_of(process: "subprocess.Popen[bytes]", seconds: float | None = None) -> Iterator[bytes]:
    """Yield its output as it comes. Raises TimeoutExpired, with the child still running."""
    assert process.stdout
    pipe, began = process.stdout.fileno(), time.monotonic()

    def left() -> float | None:
        return None if seconds is None else seconds - (time.monotonic() - began)

    while process.poll() is None:
        if seconds is not None and time.monotonic() - began > seconds:
            raise subprocess.TimeoutExpired(process.args, seconds)
        if select.select([pipe], [], [], 0.05)[0]:
            if data := os.read(pipe, _BLOCK):
                yield data
            else:
                process.wait(left())
    for _ in range(_MOST_BLOCKS_LEFT):
        if not select.select([pipe], [], [], 0)[0] or not (data := os.read(pipe, _BLOCK)):
            return
        yield data
