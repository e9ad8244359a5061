"""`install` and `uninstall`, step by step."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..policy import store
from ..policy.project import LOCAL_SETTINGS_FILE, SETTINGS_FILE, Project
from .accept import accept
from .errors import InstallError
from .probe import ask
from .settings import Settings
from .starter import starter_scope
from .wrapper import compile_bytecode, write_wrapper

# The session of the two calls with which `install` proves itself. No agent made them.
PROBE_SESSION = "hedgerow-install"


@dataclass(frozen=True)
class Installed:
    wrote_scope: bool
    wired: bool
    fingerprint: str
    warnings: list[str]


def install(project: Project) -> Installed:
    """The settings come last, so a failure never leaves entries that refuse every call."""
    if project.root in ("/", project.disk.real(project.home)):
        raise InstallError(f"{project.root} is not a project. Run this in the project's folder.")
    file = Path(project.root, SETTINGS_FILE)
    Settings(file)  # A file that we cannot edit is named before anything is written.
    wrote_scope = not os.path.lexists(project.scope_file)
    if wrote_scope:
        file.parent.mkdir(exist_ok=True)
        store.write_whole(Path(project.scope_file), starter_scope(project), 0o644)
    fingerprint = accept(project).fingerprint
    write_wrapper(project)
    warnings = [] if compile_bytecode() else ["bytecode could not be written, so hooks may be slow"]
    _prove(project)
    with store.locked(project):
        wired = Settings(file).wire()
    return Installed(wrote_scope, wired, fingerprint, warnings + _switched_off(project))


def uninstall(project: Project) -> bool:
    """The scope and the ledger are the user's, and other projects may need the wrapper."""
    with store.locked(project):
        return Settings(Path(project.root, SETTINGS_FILE)).unwire()


def _prove(project: Project) -> None:
    """Two calls whose answers do not depend on the scope, unless it refuses whole tools."""
    refused = ask(project, PROBE_SESSION, "Write", {"file_path": project.scope_file, "content": ""})
    if refused.code != 2 or not refused.reason.startswith("hedgerow refused this call"):
        raise InstallError(f"the guard does not work: {refused.reason or 'it let a call through'}")
    harmless = (("Read", {"file_path": "/dev/null"}), ("Bash", {"command": ":"}), ("TodoWrite", {}))
    if not any(ask(project, PROBE_SESSION, tool, given).silent for tool, given in harmless):
        raise InstallError(
            f'the guard refuses every call. Look at "refuse" in {project.scope_file}.'
        )


def _switched_off(project: Project) -> list[str]:
    warnings: list[str] = []
    for name in (SETTINGS_FILE, LOCAL_SETTINGS_FILE):
        file = Path(project.root, name)
        if file.is_file() and b'"disableAllHooks":true' in b"".join(file.read_bytes().split()):
            warnings.append(f'{name} has "disableAllHooks": true, so the guard is off. Remove that')
    return warnings
