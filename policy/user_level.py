"""The user-level scope, which holds wherever no scope was ever accepted.

It can be wider than a project's own, so a project must have no way back to it: not by losing its
scope or its state, and not by a start in one of its subfolders. A scope file that such a project
has, but that nobody accepted, is treated as drift: a call must pass it too.
"""

from __future__ import annotations

import os

from .fs.paths import join, parent
from .project import USER_SCOPE_FILE, Project
from .scope.path_rule import split_pattern
from .scope.read import read_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any


class UserLevel(Project):
    """Stands in for a project when the user-level scope is read or accepted."""

    __slots__ = ()

    def __init__(self, environ: Mapping[str, str]) -> None:
        super().__init__("/", environ)
        self.managed = ""
        self.root = self.named = parent(self.scope_file)
        self.state = f"{self.states}/user"

    @property
    def scope_file(self) -> str:
        return join(self.home, USER_SCOPE_FILE)

    @property
    def accept_command(self) -> str:
        return "hedgerow accept --user"

    def mark_accepted(self, folder: str) -> None:
        """Do nothing: accepting the user-level scope gives no folder a scope of its own."""


def inherited(project: Project) -> dict[str, Any] | None:
    """Return the accepted user-level scope as it applies to a project, if it does."""
    if project.managed or isinstance(project, UserLevel) or project.nearest_accepted():
        return None
    user = UserLevel(project.environ)
    compiled = read_own(user)
    if compiled is None:
        return None
    for scope in compiled["scopes"].values():
        for entry in (*scope["write"], *scope["read"], *scope["read_only"], *scope["closed"]):
            base = split_pattern(entry["path"])[0]
            if not base.startswith(("/", "~")):
                # No link is followed: nobody has reviewed where this project's links lead.
                entry["real"] = os.path.normpath(join(project.root, base))
    # Listed with the libraries, the file is the guard's own even if it is a link to elsewhere.
    own = [*compiled["libraries"], user.scope_file]
    return compiled | {"project": project.root, "file": f"~/{USER_SCOPE_FILE}", "libraries": own}
