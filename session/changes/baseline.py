"""How things stood when a run began, kept in `<state>/sessions/` until it ends.

A file there is `{"format": 1, "began", "ledger", "watch", "snapshot", "wiring"}`. The run's
session-start entry holds its hash, so a script cannot alter it unseen. That of the last run which
ended stays behind, to save the next one from reading every file again.
"""

import fcntl
import json
import os
import time
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

from ...ledger.layout import publish
from ...policy.accepted import Policy
from ...policy.project import Project
from ..history import Position, position
from .fingerprints import Marks
from .snapshot import Snapshot, Watch, take, watch_of

FORMAT = 1
KEPT_DAYS = 30  # For the baseline of a run that was killed.


@dataclass(frozen=True)
class Baseline:
    began: int
    ledger: Position
    watch: Watch
    snapshot: Snapshot
    wiring: list[str]  # What `stay_on.supports` found.


class Store:
    """The place of one run's baseline."""

    def __init__(self, project: Project, agent: str | None, session: str | None) -> None:
        self._project = project
        self._folder = Path(project.state, "sessions")
        self._file = self._folder / f"{_name(agent, session)}.json"
        self._lock = self._file.with_suffix(".lock")
        self._last = self._folder / f"last-{_name(agent, project.named)}.json"

    @contextmanager
    def locked(self) -> Generator[None]:
        """Entries that differ between two settings files both fire, and at the same moment."""
        self._project.make_state()
        self._folder.mkdir(0o700, exist_ok=True)
        with open(os.open(self._lock, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def make(self, policy: Policy, wiring: list[str]) -> str:
        """Take the baseline, keep it, and return its hash."""
        project = self._project
        began, ledger = int(time.time()), position(project.state)
        watch = watch_of(project, policy, project.named)
        last = read_baseline(self._last)
        snapshot = take(project, watch, None, last[0].snapshot.marks if last else Marks())
        parts = {"ledger": asdict(ledger), "watch": vars(watch), "snapshot": vars(snapshot)}
        data = json.dumps({"format": FORMAT, "began": began, **parts, "wiring": wiring}).encode()
        publish(str(self._file), data)
        return sha256(data).hexdigest()

    def read(self) -> tuple[Baseline, str] | None:
        """The baseline and its hash."""
        if found := read_baseline(self._file):
            os.utime(self._file)  # A session may stay open for weeks.
        return found

    def retire(self) -> None:
        self._lock.unlink(missing_ok=True)
        if self._file.is_file():
            self._file.replace(self._last)
        for file in self._folder.glob("*"):
            try:
                if file.stat().st_mtime < time.time() - KEPT_DAYS * 86400:
                    file.unlink()
            except FileNotFoundError:
                continue  # Another run has just ended.


def read_baseline(file: Path) -> tuple[Baseline, str] | None:
    try:
        data = file.read_bytes() if file.is_file() else b""
        # Not orjson, which rejects the names of files that are not UTF-8.
        kept = json.loads(data)
        if kept["format"] != FORMAT:
            return None
        parts = Position(**kept["ledger"]), Watch(**kept["watch"]), Snapshot(**kept["snapshot"])
        return Baseline(kept["began"], *parts, kept["wiring"]), sha256(data).hexdigest()
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _name(*parts: str | None) -> str:
    return sha256(json.dumps(parts).encode()).hexdigest()[:24]
