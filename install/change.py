"""A change to one of the user's files, which can be shown instead of made."""

import difflib
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..policy.store import write_whole


@dataclass(frozen=True)
class Change:
    file: Path
    before: str
    after: str

    def make(self) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        mode = stat.S_IMODE(self.file.stat().st_mode) if self.file.exists() else 0o644
        write_whole(self.file, self.after, mode)

    def diff(self, old_name: str | None = None) -> Iterator[str]:
        old_name = old_name or (str(self.file) if self.file.exists() else "/dev/null")
        before, after = self.before.splitlines(), self.after.splitlines()
        lines = difflib.unified_diff(before, after, old_name, str(self.file), n=2, lineterm="")
        return (line.expandtabs() for line in lines)
