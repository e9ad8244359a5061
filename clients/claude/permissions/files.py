"""Which files Claude Code lets a call read or change: path rules, then the working folders."""

from collections.abc import Iterable
from os.path import normpath

from ....policy.fs.paths import expand_home, join, last_name, within
from .load import Permissions
from .modes import ACCEPT_EDITS, AUTO
from .rule import ListRule
from .tables import PROTECTED_FILES, PROTECTED_FOLDERS
from .verdict import Prediction, off_list

READ, EDIT = "Read", "Edit"  # A path rule for any other tool, even Write, has no effect.


class NamedFile:
    """A path as typed, and with links resolved. A deny rule may fit either spelling."""

    def __init__(self, permissions: Permissions, path: str, cwd: str) -> None:
        self._permissions = permissions
        project = permissions.project
        self.path = normpath(join(cwd, expand_home(path, project.home)))
        self._real = project.disk.real(self.path)
        self._spellings = {self.path, self._real}
        self.is_link = len(self._spellings) > 1

    def __str__(self) -> str:
        folder, home = self._permissions.folder, self._permissions.project.home
        if self.path != folder and within(self.path, folder):
            return self.path[len(folder) :].lstrip("/")
        return "~" + self.path[len(home) :] if within(self.path, home) else self.path

    def rule_against(self, rules: Iterable[ListRule], *kinds: str) -> ListRule | None:
        fitting = (r for r in rules for at in self._spellings if self._fits(r, kinds, at, True))
        return next(fitting, None)

    def unreadable(self, *kinds: str) -> Prediction | None:
        """`kinds` are the allow rules that open a place outside the working folders."""
        if self._is_inside(self._real) or all(
            self._is_inside(at) or self._is_allowed(at, kinds) for at in self._spellings
        ):
            return None
        door = "Read it with a listed program, or add its folder to additionalDirectories."
        return off_list(f"{self} is outside the working folders", door)

    def unwritable(self, *, by_listed_program: bool = False) -> Prediction | None:
        """A listed `rm` or `cp` may change what is in the working folders, in any mode."""
        if all(self._is_allowed(at, (EDIT,)) for at in self._spellings):
            return None
        if not all(map(self._is_inside, self._spellings)):
            door = "Write inside the working folders, or allow Edit for that path."
            return off_list(f"{self} is outside the working folders", door)
        if by_listed_program or self._permissions.mode in (ACCEPT_EDITS, AUTO):
            return None
        door = f"Allow Edit({self}), or run in {ACCEPT_EDITS} mode."
        bare = " A bare Edit covers that one tool, not Write or `>`."
        return off_list(f"no Edit(path) rule covers {self}", door + bare)

    def protected(self) -> Prediction | None:
        for at in self._spellings:
            path = at.replace("/.claude/worktrees/", "/").lower()
            in_folder = any(f"/{name}/" in f"{path}/" for name in PROTECTED_FOLDERS)
            if in_folder or last_name(path) in PROTECTED_FILES:
                return off_list(f"only a person may change {self}", "Leave it to a person.")
        return None

    def _is_inside(self, place: str) -> bool:
        return any(within(place, folder) for folder in self._permissions.folders)

    def _is_allowed(self, place: str, kinds: tuple[str, ...]) -> bool:
        return any(self._fits(rule, kinds, place, False) for rule in self._permissions.allow)

    def _fits(self, rule: ListRule, kinds: tuple[str, ...], place: str, any_depth: bool) -> bool:
        folder, home = self._permissions.folder, self._permissions.project.home
        return rule.tool in kinds and rule.fits_path(place, folder, home, any_depth=any_depth)
