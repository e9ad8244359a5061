"""The user-level scope, which holds wherever no scope was ever accepted.

It can be wider than a project's own, so a project must have no way back to it: not by losing its
scope or its state, and not by a start in one of its subfolders. A scope file that such a project
has, but that nobody accepted, is treated as drift: a call must pass it too.
"""

from __future__ import annotations

import os

from .accepted import DRIFT_FILE, Policy, drift_from, read_own, read_own_source
from .errors import ScopeError
from .fs.paths import join, parent
from .project import USER_SCOPE_FILE, Project
from .scope.path_rule import split_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

USER_DRIFT_FILE = "user-drift.json"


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
        """No folder has a scope of its own by this."""


def inherited(project: Project) -> dict[str, Any] | None:
    """The accepted user-level scope as it applies to a project, if it does."""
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


def load_inherited(
    project: Project, agent: str | None, on_drift: Callable[[str, Policy], None] | None
) -> Policy:
    """The policy of a project that has no accepted scope of its own."""
    accepted = inherited(project)
    if accepted is None:
        raise _not_accepted(project)
    if on_drift:
        project.make_state()  # A hook is asking, and its answer has to be recorded.
    held = [accepted]
    source = read_own_source(UserLevel(project.environ))
    if source != accepted["source"]:
        file = accepted["file"]
        held.append(drift_from(project, agent, held, source, on_drift, USER_DRIFT_FILE, file))
    if os.path.lexists(project.scope_file):
        source = read_own_source(project)
        held.append(drift_from(project, agent, held, source, on_drift, DRIFT_FILE))
    return Policy(project, agent, *held)


def _not_accepted(project: Project) -> ScopeError:
    above = project.nearest_accepted()
    if above and above != project.root and not os.path.lexists(project.scope_file):
        return ScopeError(
            f"Claude Code was started in {project.root}, below the guarded project {above}."
            f" A person must start it in {above}."
        )
    read_own_source(project)  # A file that is missing is named as that.
    return ScopeError(
        f"{project.scope_file} was never accepted (nothing in {parent(project.accepted_file)})."
        f" A person must review it and run `{project.accept_command}` in the project."
    )
