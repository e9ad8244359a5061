"""`install` and `uninstall`, step by step."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..clients.claude.settings.sources import LOCAL, PROJECT, USER
from ..clients.claude.wiring import Wiring
from ..policy.accepted import read_own_source
from ..policy.fs.paths import parent
from ..policy.project import LOCAL_SETTINGS_FILE, SETTINGS_FILE, Project
from ..policy.scope import store
from ..policy.scope.builtin import client_folder
from ..policy.scope.compile import compile_scope
from ..policy.user_level import UserLevel
from .accept import accept, in_force
from .errors import InstallError
from .file_change import FileChange
from .probe import PROBE_PREFIX, failed_proof
from .settings import Settings
from .starter import starter_scope
from .wrapper import compile_bytecode, write_wrapper

PROBE_SESSION = f"{PROBE_PREFIX}install"


@dataclass(frozen=True)
class InstallPlan:
    """What `install` would change. Making a plan writes nothing."""

    owner: Project  # Whose scope it is: the project's, or the user's.
    settings_file: Path
    scope: FileChange | None
    settings: FileChange | None
    accepts: bool
    notes: list[str]  # On what the starter scope imported, and what it could not.
    warnings: list[str]


@dataclass(frozen=True)
class Installed:
    plan: InstallPlan
    fingerprint: str
    warnings: list[str]


def settings_file(project: Project, level: str) -> Path:
    if level == USER:
        return Path(client_folder(project), "settings.json")
    return Path(project.root, LOCAL_SETTINGS_FILE if level == LOCAL else SETTINGS_FILE)


def plan(project: Project, level: str = PROJECT) -> InstallPlan:
    """Work out what `install` would change, or raise if it could not be done."""
    if level != USER and project.root in ("/", project.disk.real(project.home)):
        raise InstallError(
            f"{project.root} is not a project. Run this in the project's folder, or add --user."
        )
    around = Project.around(project.root, project.environ)
    if level != USER and around and around.managed and around.root == project.root:
        raise InstallError(f"root has set this project up. Run `{around.accept_command}` instead.")
    owner = UserLevel(project.environ) if level == USER else project
    file = settings_file(project, level)
    settings = Settings(file).wired()
    if os.path.lexists(owner.scope_file):
        scope, source, notes = None, read_own_source(owner), []
    else:
        source, notes = starter_scope(owner)
        scope = FileChange(Path(owner.scope_file), "", source)
    compiled = compile_scope(owner, source)
    warnings = [] if level == USER else _nesting_warnings(project)
    return InstallPlan(owner, file, scope, settings, in_force(owner) != compiled, notes, warnings)


def _nesting_warnings(project: Project) -> list[str]:
    outer = Project(parent(project.root), project.environ).nearest_accepted()
    if outer is None or project.had_scope(project.root):
        return []
    return [
        f"this folder is inside the guarded project {outer}, whose scope will not apply to a"
        " session started here. If you meant that project, run `hedgerow install` there."
    ]


def install(project: Project, level: str = PROJECT) -> Installed:
    """Write and accept the scope, write the wrapper, try it, and add our entries to the settings.

    The settings come last, so a failure never leaves entries that refuse every call.
    """
    planned = plan(project, level)
    owner = planned.owner
    if planned.scope:
        planned.scope.make()
    fingerprint = accept(owner).fingerprint
    write_wrapper(owner)
    warnings = list(planned.warnings)
    if not compile_bytecode():
        warnings.append("bytecode could not be written, so hooks may be slow.")
    # The user-level scope is proved in its own folder, which is sure to have no other.
    proved = Project(owner.root, project.environ)
    if failure := failed_proof(proved, PROBE_SESSION):
        raise InstallError(failure)
    with store.locked(owner):
        settings = Settings(planned.settings_file, owner.state)  # Another may have edited it since.
        if change := settings.wired():
            settings.note_empty_places()
            change.make()
    return Installed(planned, fingerprint, [*warnings, *map(str, Wiring(proved).findings())])


def uninstall(project: Project, level: str = PROJECT, *, dry_run: bool = False) -> list[FileChange]:
    """Take our entries out of the settings at `level`, and return the changes.

    The scope and the ledger stay, being the user's, and other projects may need the wrapper.
    The project's level includes its local settings, as either file would keep the guard on.
    """
    levels = [PROJECT, LOCAL] if level == PROJECT else [level]
    files = [settings_file(project, each) for each in levels]
    owner = UserLevel(project.environ) if level == USER else project

    def needed() -> list[FileChange]:
        return [change for file in files if (change := Settings(file, owner.state).unwired())]

    changes = needed()
    if changes and not dry_run:
        with store.locked(owner):
            changes = needed()  # Another may have edited the files since.
            for change in changes:
                change.make()
    return changes
