"""Ask Claude Code for its version."""

import re
import subprocess
from collections.abc import Mapping, Sequence

_SECONDS = 30  # A launcher such as `npx` is slow.


def version_of(program: Sequence[str], environ: Mapping[str, str]) -> tuple[int, ...] | None:
    try:
        done = subprocess.run(
            [*program, "--version"],
            env=environ,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    # A launcher may first print versions of its own.
    number = rb"(\d+)\.(\d+)\.(\d+)"
    found = re.search(number + rb"\S* \(Claude", done.stdout) or re.search(number, done.stdout)
    return tuple(map(int, found.groups())) if found else None


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
