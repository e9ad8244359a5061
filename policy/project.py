"""Where a project, its worktrees and its state are."""

from __future__ import annotations

import os

from .disk import FILE, MISSING, Disk
from .errors import ScopeError
from .paths import join, last_name, parent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

SCOPE_FILE = ".claude/scope.json"
SETTINGS_FILE = ".claude/settings.json"
LOCAL_SETTINGS_FILE = ".claude/settings.local.json"
WRAPPER_FILE = ".hedgerow/hook"  # Below the home folder.


class Project:
    """A guarded folder. A git worktree of it is the same project."""

    __slots__ = ("disk", "environ", "home", "root", "state", "states")

    def __init__(self, folder: str, environ: Mapping[str, str]) -> None:
        self.environ = environ
        self.disk = Disk()
        self.home = environ.get("HOME", "")
        if not self.home.startswith("/"):
            raise ScopeError("HOME is not an absolute path. Set it, as hedgerow's state is there.")
        states = environ.get("XDG_STATE_HOME", "")
        if not states.startswith("/"):
            states = join(self.home, ".local/state")
        self.states = join(states, "hedgerow")
        self.root = self.disk.real(os.path.abspath(folder))
        # A folder with state of its own stays itself, whatever its `.git` comes to say.
        if self.disk.find(self._state_of(self.root)).kind == MISSING:
            self.root = self._main_tree() or self.root
        self.state = self._state_of(self.root)

    @classmethod
    def around(cls, folder: str, environ: Mapping[str, str]) -> Project | None:
        """The nearest project with a scope or with state, at or above `folder`."""
        folder = os.path.abspath(folder)
        while True:
            project = cls(folder, environ)
            if os.path.lexists(project.scope_file) or os.path.isdir(project.state):
                return project
            if folder == "/":
                return None
            folder = parent(folder)

    @property
    def scope_file(self) -> str:
        return join(self.root, SCOPE_FILE)

    @property
    def wrapper(self) -> str:
        return join(self.home, WRAPPER_FILE)

    def make_state(self) -> None:
        for folder in (self.states, self.state):
            os.makedirs(folder, mode=0o700, exist_ok=True)

    def trees(self) -> list[str]:
        """The project, then its place in each worktree of its repository."""
        top = repository(self.disk, self.root)
        if top is None:
            return [self.root]
        records = join(top, ".git/worktrees")
        others = (self._worktree(f"{records}/{name}") for name in self.disk.children(records))
        return [self.root, *(other + self.root[len(top) :] for other in others if other)]

    def _state_of(self, root: str) -> str:
        # The number only tells apart projects of one name. It need not resist forgery, as
        # the accepted scope records its project's whole path.
        number = int.from_bytes(os.fsencode(root), "big") % (2**64 - 59)
        return f"{self.states}/{last_name(root)[:48]}-{number:016x}"

    def _main_tree(self) -> str | None:
        top = repository(self.disk, self.root)
        if top is None:
            return None
        record = self._pointed_at(join(top, ".git"))
        main, found, _ = record.rpartition("/.git/worktrees/")
        return main + self.root[len(top) :] if found and self._worktree(record) == top else None

    def _worktree(self, record: str) -> str | None:
        """The worktree of a record in `.git/worktrees`, provided that each names the other.

        The agent can write the record, so alone it would turn any folder into a worktree.
        """
        marker = self._pointed_at(f"{record}/gitdir")
        return parent(marker) if marker and self._pointed_at(marker) == record else None

    def _pointed_at(self, file: str) -> str:
        if self.disk.find(file, follow=False).kind != FILE:
            return ""
        target = read_text(file).removeprefix("gitdir: ").rstrip("\r\n")
        return self.disk.real(target, parent(file)) if target and "\0" not in target else ""


def repository(disk: Disk, folder: str) -> str | None:
    """The top of the git working tree that holds a resolved folder."""
    while disk.find(join(folder, ".git")).kind == MISSING:
        if folder == "/":
            return None
        folder = parent(folder)
    return folder


def read_text(file: str) -> str:
    """The start of a small file that the agent may have made, or nothing. Never waits on a pipe."""
    try:
        descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK)
        try:
            return os.fsdecode(os.read(descriptor, 1 << 20))
        finally:
            os.close(descriptor)
    except (OSError, UnicodeEncodeError):
        return ""
