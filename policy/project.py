"""Where a project, its worktrees and its state are."""

from __future__ import annotations

import os

from .errors import ScopeError
from .fs.disk import FILE, MISSING, Disk
from .fs.paths import join, last_name, parent, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

SCOPE_FILE = ".claude/scope.json"
SETTINGS_FILE = ".claude/settings.json"
LOCAL_SETTINGS_FILE = ".claude/settings.local.json"
WRAPPER_FILE = ".hedgerow/hook"  # Below the home folder.
USER_SCOPE_FILE = ".hedgerow/scope.json"  # Likewise, and so among the guard's own files.
ACCEPTED_FILE = "accepted.json"
# In a root-owned set-up the wrapper and the accepted scopes are in this folder, and the entries
# name it in this variable.
MANAGED_FOLDER, MANAGED_VARIABLE = "/etc/hedgerow", "HEDGEROW_MANAGED"


class Project:
    """A guarded folder. A git worktree of it is the same project, `named` by another folder."""

    __slots__ = ("disk", "environ", "home", "managed", "named", "root", "state", "states")

    def __init__(self, folder: str, environ: Mapping[str, str]) -> None:
        self.environ = environ
        self.disk = Disk()
        self.home = environ.get("HOME", "")
        if not self.home.startswith("/"):
            raise ScopeError("HOME is not an absolute path. Set it, as hedgerow's state is there.")
        managed = environ.get(MANAGED_VARIABLE, "")
        self.managed = managed if managed.startswith("/") else ""
        # Root prepares the state without the account's environment, so there it has one place.
        states = "" if self.managed else environ.get("XDG_STATE_HOME", "")
        if not states.startswith("/"):
            states = join(self.home, ".local/state")
        self.states = join(states, "hedgerow")
        self.root = self.named = self.disk.real(os.path.abspath(folder))
        self.state = self._state_of(self.root)
        # A folder with state of its own stays itself, whatever its `.git` comes to say.
        if self.disk.find(self.accepted_file if self.managed else self.state).kind == MISSING:
            self.root = self._main_tree() or self.root
            self.state = self._state_of(self.root)

    @classmethod
    def around(cls, folder: str, environ: Mapping[str, str]) -> Project | None:
        """The project that a person in `folder` means: the nearest with a scope, else with state.

        Under a user-level scope, any folder is a project.
        """
        start = folder = os.path.abspath(folder)
        recorded: Project | None = None
        while True:
            project = cls(folder, environ)
            roots = cls(folder, {MANAGED_VARIABLE: MANAGED_FOLDER, **environ})
            if os.path.lexists(roots.accepted_file):
                return roots
            if project.had_scope(project.root) or os.path.lexists(project.scope_file):
                return project
            if recorded is None and os.path.isdir(project.state):
                recorded = project
            if folder == "/":
                break
            folder = parent(folder)
        if not os.path.lexists(f"{project.states}/user/{ACCEPTED_FILE}"):
            return recorded
        here = cls(start, environ)
        top = repository(here.disk, here.root) or here.root
        return recorded if recorded and within(recorded.root, top) else here

    @property
    def scope_file(self) -> str:
        return join(self.root, SCOPE_FILE)

    @property
    def wrapper(self) -> str:
        return f"{self.managed}/hook" if self.managed else join(self.home, WRAPPER_FILE)

    @property
    def accepted_file(self) -> str:
        if self.managed:
            return f"{self.managed}/accepted/{last_name(self.state)}.json"
        return join(self.state, ACCEPTED_FILE)

    @property
    def accept_command(self) -> str:
        return "sudo hedgerow accept --managed" if self.managed else "hedgerow accept"

    def mark_accepted(self, folder: str) -> None:
        """The mark lies outside the folder's state, so that it outlives the removal of that."""
        if not os.path.isdir(self._mark_of(folder)):
            os.makedirs(self._mark_of(folder), mode=0o700, exist_ok=True)

    def had_scope(self, folder: str) -> bool:
        traces = (self._mark_of(folder), join(self._state_of(folder), ACCEPTED_FILE))
        return any(map(os.path.lexists, traces))

    def nearest_accepted(self) -> str | None:
        """The nearest folder, from the project upwards, in which a scope was ever accepted."""
        folder = self.root
        while not self.had_scope(folder):
            if folder == "/":
                return None
            folder = parent(folder)
        return folder

    def make_state(self) -> None:
        for folder in (self.states, self.state):
            os.makedirs(folder, mode=0o700, exist_ok=True)

    def trees(self) -> list[str]:
        """The project, then its place in each worktree of its repository."""
        top = repository(self.disk, self.root)
        if top is None:
            return [self.root]
        others = (other for other in self._worktrees(top) if other != top)
        return [self.root, *(other + self.root[len(top) :] for other in others)]

    def _state_of(self, root: str) -> str:
        # The number only tells apart projects of one name. It need not resist forgery, as
        # the accepted scope records its project's whole path.
        number = int.from_bytes(os.fsencode(root), "big") % (2**64 - 59)
        return f"{self.states}/{last_name(root)[:48]}-{number:016x}"

    def _has_state(self, root: str) -> bool:
        return self.disk.find(join(self._state_of(root), ACCEPTED_FILE)).kind != MISSING

    def _mark_of(self, folder: str) -> str:
        return f"{self.states}/.accepted/{last_name(self._state_of(folder))}"

    def _main_tree(self) -> str | None:
        top = repository(self.disk, self.root)
        if top is None:
            return None
        record = self._pointed_at(join(top, ".git"))
        if self._worktree(record) != top:
            return None
        main, found, _ = record.rpartition("/.git/worktrees/")
        below = self.root[len(top) :]
        if found and self._has_state(main + below):
            return main + below
        # A submodule's record does not name its main tree, and a bare repository has none.
        trees = [self.root.rpartition("/.claude/worktrees/")[0] or "/", *self._worktrees(top)]
        guarded = (tree for tree in trees if self._has_state(tree + below))
        tree = next((tree for tree in guarded if top in self._worktrees(tree)), main * bool(found))
        return tree + below if tree else None

    def _worktrees(self, top: str) -> list[str]:
        """The linked worktrees of the repository that is checked out at `top`."""
        store = self._pointed_at(join(top, ".git"))
        linked = bool(store) and self._worktree(store) == top
        records = parent(store) if linked else join(store or join(top, ".git"), "worktrees")
        found = (self._worktree(f"{records}/{name}") for name in self.disk.children(records))
        # A store that does not name `top` may be anyone's, so it opens nothing outside.
        return [tree for tree in found if tree and (linked or not store or within(tree, top))]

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
