"""diff, which opens files that are not named even when it does not recurse."""

from __future__ import annotations

from ....access import READ, WalkFilter
from ....fs.disk import FOLDER, MISSING
from ....fs.paths import join, last_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ....fs.disk import Disk
    from ..invocation import Invocation


class FilesAtTop(WalkFilter):
    """Skips folders and, if an `other` folder is given, each name that it lacks."""

    __slots__ = ("disk", "other")

    def __init__(self, disk: Disk, other: str) -> None:
        self.disk = disk
        self.other = other

    def skips(self, relative: str, is_folder: bool) -> bool:
        if is_folder or not self.other:
            return is_folder
        return self.disk.find(relative, self.other).kind == MISSING


def diff(call: Invocation) -> None:
    """Of two folders it compares the files that both have, and of one the file of the same name."""
    call.use_options()
    call.use_operands()
    operands = call.given.operands
    for path, other in zip(operands, reversed(operands), strict=True):
        if call.find(path).kind != FOLDER or call.is_on("recursive"):
            continue
        if call.find(other).kind != FOLDER:
            call.use("read", join(path, last_name(other)))
            continue
        opens_all = call.given.has("-N", "--unidirectional-new-file")
        walk = call.walk(path)
        walk.follow = True
        at_top = FilesAtTop(call.state.disk, "" if opens_all else call.real(other))
        walk.filters = (*walk.filters, at_top)
        call.touch(READ, path, walk=walk)
