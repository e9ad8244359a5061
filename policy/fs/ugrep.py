"""What ugrep, which Claude Code runs in place of grep, leaves out of a search."""

from __future__ import annotations

from ..access import WalkFilter
from .disk import FILE
from .gitignore import fits, patterns_on
from .paths import join, last_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .disk import Disk


class UgrepIgnores(WalkFilter):
    """Skips what the `.gitignore` files in and below `top` name. It reads none above.

    ugrep compares a pattern such as `a/b` with the path as the command spells it, so that one
    holds only in the top's own file, and only if `starts_here`: the search is of `.`.
    """

    __slots__ = ("_patterns", "disk", "starts_here", "top")

    def __init__(self, disk: Disk, top: str, *, starts_here: bool) -> None:
        self.disk = disk
        self.top = top
        self.starts_here = starts_here
        self._patterns: dict[str, list[str]] = {}

    def skips(self, relative: str, is_folder: bool) -> bool:
        names = relative.split("/")
        ignored = False
        for count in range(len(names)):
            folder, inner = "/".join(names[:count]), "/".join(names[count:])
            for pattern in self._read(folder):
                if pattern.startswith("!"):
                    # Taken widely: whatever it may bring back counts as read.
                    ignored = ignored and not fits(last_name(pattern[1:]), inner, is_folder)
                elif self._holds(pattern, folder) and fits(pattern, inner, is_folder):
                    ignored = True
        return ignored

    def _holds(self, pattern: str, folder: str) -> bool:
        if "[:" in pattern:
            return False
        from_its_file = "/" not in pattern.rstrip("/") or pattern.startswith(("/", "**/"))
        return from_its_file or (self.starts_here and not folder)

    def _read(self, folder: str) -> list[str]:
        if folder not in self._patterns:
            file = join(join(self.top, folder), ".gitignore")
            is_plain = self.disk.find(file, follow=False).kind == FILE
            self._patterns[folder] = patterns_on(self.disk, file) if is_plain else []
        return self._patterns[folder]
