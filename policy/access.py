"""What a call does, as plain data in the few terms that the judge understands."""

from __future__ import annotations

from .errors import LimitError
from .fs.paths import UNKNOWN, UNSET, is_known, join

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from .discards import Discard
    from .errors import ShellError
    from .fs.disk import Disk
    from .fs.walk import Exclusion, WalkFilter
    from .shell.programs.record import ParsedCommand

READ, LIST, ENTER, RUN, WRITE, DELETE = "read", "list", "enter", "run", "write", "delete"
CHANGES = (WRITE, DELETE)
# The kinds of file that git can discard.
CHANGED, UNTRACKED, IGNORED = "changed", "untracked", "ignored"
MAX_ACCESSES = 50_000
ANY_DEPTH = 4096


class Record:
    """Compares and prints by its public slots, as a dataclass would, without that slow import."""

    __slots__: tuple[str, ...] = ()

    def fields(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__slots__ if not name.startswith("_")}

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.fields() == other.fields()

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.fields().items())
        return f"{type(self).__name__}({fields})"


class Walk(Record):
    """How a recursive access goes down.

    follow     it goes through the links that it meets
    filters    it leaves out what any of these skips
    depth      how many levels it goes down
    exclusion  how the call could leave out more, if it can
    sought     for a search by name: the pattern, as in .gitignore, of the paths that it reports
    onto       for a copy: the tree that is walked is this one, laid over the access's path
    """

    __slots__ = ("depth", "exclusion", "filters", "follow", "onto", "sought")

    def __init__(
        self,
        *,
        follow: bool = False,
        filters: Sequence[WalkFilter] = (),
        depth: int = ANY_DEPTH,
        exclusion: Exclusion | None = None,
        sought: str | None = None,
        onto: str | None = None,
    ) -> None:
        self.follow = follow
        self.filters = tuple(filters)
        self.depth = depth
        self.exclusion = exclusion
        self.sought = sought
        self.onto = onto

    def skips(self, relative: str, is_folder: bool) -> bool:
        """Whether a path, relative to the top, is left out."""
        for each in self.filters:  # noqa: SIM110 - `any` is slower, and this runs for each folder.
            if each.skips(relative, is_folder):
                return True
        return False


class Access(Record):
    """One use of one path.

    follow   a link at the end of the path is followed
    walk     set if the access is recursive
    guessed  the text may not be a path at all, or not this one
    instead  what to do instead, where that fits this access better than the rule's own text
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

    def with_path(self, path: str) -> Access:
        """The same use of another path."""
        return Access(
            self.kind,
            path,
            self.cwd,
            self.disk,
            follow=self.follow,
            walk=self.walk,
            guessed=self.guessed,
            instead=self.instead,
        )


class Effects(Record):
    """Everything that a call may do.

    commands    each simple command, at each level of unwrapping
    discards    each time that git throws work away
    unresolved  each path or command that depends on something unknown
    meddling    commands that would change the guard itself
    unread      why the rest of the call could not be read
    """

    __slots__ = ("accesses", "commands", "discards", "meddling", "unread", "unresolved")

    def __init__(self) -> None:
        self.accesses: list[Access] = []
        self.commands: list[ParsedCommand] = []
        self.discards: list[Discard] = []
        self.unresolved: list[str] = []
        self.meddling: list[str] = []
        self.unread: ShellError | None = None

    def spellings(self) -> Iterator[list[str]]:
        """Yield the words of each command, in each way that a `refuse` pattern may spell them."""
        for command in self.commands:
            yield from command.spellings

    def add(self, access: Access) -> None:
        """Note an access. Of a path that is partly unknown, what is known is kept."""
        if not access.path:
            return
        if UNSET in access.path:
            # Read with the variable empty, it is refused only if it then names something real.
            emptied = access.with_path(access.path.replace(UNSET, ""))
            emptied.guessed, emptied.instead = True, None
            self.add(emptied)
            access = access.with_path(access.path.replace(UNSET, UNKNOWN))
        whole = join(access.cwd, access.path)
        if not is_known(whole):
            if not access.guessed:
                self.unresolved.append(access.path)
            if access.path.startswith(UNKNOWN) or not whole.startswith("/"):
                return
            # The unknown part may hold slashes, so a `..` after it leads nowhere certain.
            known, _, rest = whole.partition(UNKNOWN)
            access = access.with_path(known + UNKNOWN + rest.partition("/..")[0])
        if len(self.accesses) == MAX_ACCESSES:
            raise LimitError(f"it uses more than {MAX_ACCESSES:,} paths")
        self.accesses.append(access)
