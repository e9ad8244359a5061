"""Find and end all that a run started, in whatever session or process group it has put itself.

Linux hands us the orphans, so each stays our descendant. macOS has no such thing, and there an
orphan is known by the run's id in its environment.

Only a process whose parent is gone, or is us, is asked to end. It sees to its children itself. So
no hook is signalled while its client lives, which would take the hook's death for "no objection".
"""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

STRAY_SECONDS, CLIENT_SECONDS = 2, 10  # From SIGTERM to SIGKILL.
_KILL_SECONDS, _PAUSE = 2, 0.05
_PR_SET_CHILD_SUBREAPER = 36

Parents = dict[int, int]  # Living processes, each with its parent.


class RunProcesses:
    """Make this just before the run's command is started. `mark` is `NAME=value` of its id."""

    def __init__(self, mark: str) -> None:
        self._mark = mark
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        # The shell may have left us children, as with `> >(tee log)`.
        parents = _all_processes(mark)
        self._not_ours = set(_below(parents, [os.getpid()]))

    def living(self) -> Parents:
        parents = _all_processes(self._mark)
        children = (pid for pid, parent in parents.items() if parent == os.getpid())
        return _with_descendants(parents, set(children) - self._not_ours)

    def reap(self, command: int) -> None:
        """Collect the orphans that have ended. The command's status is for its own Popen."""
        if sys.platform == "linux":
            with suppress(ChildProcessError):
                flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
                while (ended := os.waitid(os.P_ALL, 0, flags)) and ended.si_pid != command:
                    os.waitpid(ended.si_pid, 0)

    def end(self, command: int) -> list[int]:
        """End them all, and return those that could not be ended, such as another user's.

        Strays go first, while the client is paused, so that its last snapshot is really the last.
        """
        living = self.living()
        paused = _with_descendants(living, {command} & living.keys())
        if living.keys() - paused.keys():
            _signal(paused, signal.SIGSTOP)
            self._end_all_but({command}, STRAY_SECONDS)
        self._end_all_but((), CLIENT_SECONDS, paused)
        return sorted(self.living())

    def _end_all_but(
        self, spared: Collection[int], seconds: float, paused: Collection[int] = ()
    ) -> None:
        began = time.monotonic()
        asked: set[int] = set()
        while (waited := time.monotonic() - began) < seconds + _KILL_SECONDS:
            living = self.living()
            tops = {pid for pid, parent in living.items() if parent not in living} - {*spared}
            if not tops:
                return
            if waited < seconds:
                _signal(tops - asked, signal.SIGTERM)
                _signal({*tops, *paused} - asked, signal.SIGCONT)
                asked, paused = asked | tops, ()
            else:
                _signal(_with_descendants(living, tops), signal.SIGKILL)
            time.sleep(_PAUSE)


def _signal(pids: Iterable[int], number: signal.Signals) -> None:
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)


def _with_descendants(parents: Parents, tops: Collection[int]) -> Parents:
    """Return `tops` and all below them, each parent before its children."""
    return {pid: parents[pid] for pid in (*tops, *_below(parents, tops))}


def _below(parents: Parents, tops: Collection[int]) -> list[int]:
    children: dict[int, list[int]] = {}
    for pid, parent in parents.items():
        children.setdefault(parent, []).append(pid)
    found = list(tops)
    for pid in found:
        found += children.pop(pid, ())
    return found[len(tops) :]


def _all_processes(mark: str) -> Parents:
    return _of_linux() if sys.platform == "linux" else _of_macos(mark)


def _of_linux() -> Parents:
    parents: Parents = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, ValueError):  # It has just ended.
            state, parent = Path(f"/proc/{name}/stat").read_bytes().rpartition(b")")[2].split()[:2]
            if state != b"Z":
                parents[int(name)] = int(parent)
    return parents


def _of_macos(mark: str) -> Parents:
    argv = ["/bin/ps", "-AEww", "-o", "pid=,ppid=,state=,command="]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True, errors="replace") as ps:
        parents = parents_in_listing(ps.communicate()[0], mark, os.getpid())
    parents.pop(ps.pid, None)
    return parents


def parents_in_listing(listing: str, mark: str, adopter: int) -> Parents:
    """Read the output of ps. An orphan whose environment has `mark` goes to `adopter`."""
    parents: Parents = {}
    for words in map(str.split, listing.splitlines()):
        if len(words) > 2 and f"{words[0]}{words[1]}".isdigit() and not words[2].startswith("Z"):
            is_stray = words[1] == "1" and mark in words
            parents[int(words[0])] = adopter if is_stray else int(words[1])
    return parents
