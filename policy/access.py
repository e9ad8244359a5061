"""What a call does, in the few terms that the judge understands."""

from __future__ import annotations

from .errors import LimitError
from .fs.paths import UNKNOWN, UNSET, is_known, join

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .errors import ShellError
    from .fs.disk import Disk

READ, LIST, ENTER, RUN, WRITE, DELETE = "read", "list", "enter", "run", "write", "delete"
CHANGES = (WRITE, DELETE)
MAX_ACCESSES = 50_000


class Walk:
    """How a recursive access goes down.

    follow   it goes through the links that it meets
    skips    given a path relative to the top and whether it is a folder: is it left out?
    depth    how many levels it goes down
    without  given (relative path, is a folder) pairs: the same call, leaving those out
    shows    for a search by name: given a relative path, is it reported?
    onto     for a copy: the tree that is walked is this one, laid over the access's path
    """

    __slots__ = ("depth", "follow", "onto", "shows", "skips", "without")

    def __init__(
        self,
        *,
        follow: bool = False,
        skips: Callable[[str, bool], bool] | None = None,
        depth: int = 4096,
        without: Callable[[list[tuple[str, bool]]], str] | None = None,
        shows: Callable[[str], bool] | None = None,
        onto: str | None = None,
    ) -> None:
        self.follow = follow
        self.skips: Callable[[str, bool], bool] | None = skips
        self.depth = depth
        self.without = without
        self.shows = shows
        self.onto = onto

    def also_skip(self, more: Callable[[str, bool], bool]) -> None:
        first = self.skips
        self.skips = (
            more if first is None else lambda path, kind: first(path, kind) or more(path, kind)
        )


class Access:
    """One use of one path.

    follow   a link at the end of the path is followed
    walk     set if the access is recursive
    guessed  the text may not be a path at all, or not this one
    instead  a door that fits this access better than the rule's own
    """

    __slots__ = ("cwd", "disk", "follow", "guessed", "instead", "kind", "path", "walk")

    def __init__(
        self,
        kind: str,
        path: str,
        cwd: str,
        disk: Disk,
        *,
        follow: bool = True,
        walk: Walk | None = None,
        guessed: bool = False,
        instead: str | None = None,
    ) -> None:
        self.kind = kind
        self.path = path
        self.cwd = cwd
        self.disk = disk
        self.follow = follow
        self.walk = walk
        self.guessed = guessed
        self.instead = instead


class Effects:
    """Everything that a call may do.

    commands    the words of each simple command, at each level of unwrapping
    unresolved  each path or command that depends on something unknown
    meddling    commands that would change the guard itself
    unread      why the rest of the call could not be read
    """

    __slots__ = ("accesses", "commands", "meddling", "unread", "unresolved")

    def __init__(self) -> None:
        self.accesses: list[Access] = []
        self.commands: list[list[str]] = []
        self.unresolved: list[str] = []
        self.meddling: list[str] = []
        self.unread: ShellError | None = None

    def add(self, access: Access) -> None:
        """Note an access. Of a path that is partly unknown, what is known is kept."""
        path = access.path
        if not path:
            return
        if UNSET in path:
            # Read with the variable empty, it is refused only if it then names something real.
            empty = path.replace(UNSET, "")
            kind, cwd, disk, walk = access.kind, access.cwd, access.disk, access.walk
            self.add(Access(kind, empty, cwd, disk, follow=access.follow, walk=walk, guessed=True))
            path = access.path = path.replace(UNSET, UNKNOWN)
        whole = join(access.cwd, path)
        if not is_known(whole):
            if not access.guessed:
                self.unresolved.append(path)
            if path.startswith(UNKNOWN) or not whole.startswith("/"):
                return
            # The unknown part may hold slashes, so a `..` after it leads nowhere certain.
            known, _, rest = whole.partition(UNKNOWN)
            access.path = known + UNKNOWN + rest.partition("/..")[0]
        if len(self.accesses) == MAX_ACCESSES:
            raise LimitError(f"it uses more than {MAX_ACCESSES:,} paths")
        self.accesses.append(access)
