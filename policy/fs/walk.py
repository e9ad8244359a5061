"""Follow a recursive access down to one place. `survey.py` follows it through a whole tree."""

from __future__ import annotations

from .disk import FOLDER, MISSING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..access import Walk
    from .disk import Disk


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
