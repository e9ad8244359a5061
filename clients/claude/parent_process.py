"""The command line of the Claude Code that started this hook. No payload holds it."""

import os
import struct
import sys
from collections.abc import Mapping
from pathlib import Path

_RUNTIMES = ("node", "nodejs", "bun")
_CTL_KERN, _KERN_PROCARGS2 = 1, 49


def client_args(environ: Mapping[str, str]) -> list[str]:
    """Return the client's arguments, or none if it does not say which process it is."""
    pid = environ.get("CLAUDE_PID", "")
    if not (pid.isascii() and pid.isdigit() and len(pid) < 10):
        return []
    try:
        words = _of_macos(int(pid)) if sys.platform == "darwin" else _of_linux(pid)
    except OSError:
        return []
    program, *args = [os.fsdecode(word) for word in words] or [""]
    if os.path.basename(program) in _RUNTIMES:
        script = next((n for n, word in enumerate(args) if not word.startswith("-")), len(args))
        return args[script + 1 :]
    return args


def words_of_procargs(block: bytes) -> list[bytes]:
    """Return the arguments in macOS's block: count, program, padding, arguments, environment."""
    (count,) = struct.unpack_from("i", block)
    return block[4:].partition(b"\0")[2].lstrip(b"\0").split(b"\0")[:count]


def _of_linux(pid: str) -> list[bytes]:
    return Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")[:-1]


def _of_macos(pid: int) -> list[bytes]:
    """Ask the kernel for a process's arguments. `ps` joins them with spaces, which rules hold."""
    import ctypes

    name = (ctypes.c_int * 3)(_CTL_KERN, _KERN_PROCARGS2, pid)
    block = ctypes.create_string_buffer(os.sysconf("SC_ARG_MAX"))
    size = ctypes.c_size_t(len(block))
    if ctypes.CDLL(None).sysctl(name, 3, block, ctypes.byref(size), None, ctypes.c_size_t(0)):
        raise OSError(f"the arguments of process {pid} cannot be read")
    return words_of_procargs(block.raw[: size.value])
