"""Go down a tree the way a recursive access would."""

from __future__ import annotations

from .disk import FOLDER, MISSING
from .paths import join

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from ..access import Walk
    from .disk import Disk

MAX_ENTRIES = 100_000


class Allowance:
    """How many more entries one call may have walked. Past that, a walk is unresolved."""

    __slots__ = ("left",)

    def __init__(self) -> None:
        self.left = MAX_ENTRIES

    @property
    def spent(self) -> bool:
        return self.left < 0


def entries(
    disk: Disk, top: str, walk: Walk, allowance: Allowance, into: Callable[[str], bool]
) -> Iterator[tuple[str, str, str]]:
    """Yield (relative folder, name, kind), shallowest first. A relative folder is empty or ends
    in a slash. Filters are applied to folders only: they are slow, and few files matter."""
    level = [""]
    for _ in range(walk.depth):
        deeper: list[str] = []
        for folder in level:
            children = disk.children(join(top, folder[:-1]) if folder else top)
            allowance.left -= len(children) + 1
            for name, kind in children.items():
                if kind == FOLDER:
                    if walk.filters and walk.skips(folder + name, True):
                        continue
                    if into(folder + name):
                        deeper.append(f"{folder}{name}/")
                yield folder, name, kind
            if allowance.spent:
                return
        if not deeper:
            return
        level = deeper


def reaches(disk: Disk, top: str, walk: Walk, names: list[str]) -> bool:
    """Whether the walk would come to the place that `names` lead to."""
    if not names or len(names) > walk.depth:
        return False
    for count in range(1, len(names) + 1):
        relative = "/".join(names[:count])
        kind = disk.find(relative, top, follow=False).kind
        if kind == MISSING or (kind != FOLDER and count < len(names)):
            return False
        if walk.skips(relative, kind == FOLDER):
            return False
    return True
