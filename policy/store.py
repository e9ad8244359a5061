"""Write compiled scopes to the state folder. This is the slow path: it loads pydantic."""

import json
import os
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from .accepted import ACCEPTED_FILE, DRIFT_FILE, Policy
from .compiler import compile_scope
from .errors import ScopeError
from .project import Project


def locked(project: Project) -> BaseFileLock:
    """Held while a project's state or settings are edited."""
    project.make_state()
    return FileLock(Path(project.state, "edit.lock"), mode=0o600)


def save_accepted(project: Project, compiled: Mapping[str, Any]) -> None:
    write_whole(Path(project.state, ACCEPTED_FILE), json.dumps(compiled), 0o600)
    Path(project.state, DRIFT_FILE).unlink(missing_ok=True)


def drift_of(
    project: Project,
    agent: str | None,
    accepted: Mapping[str, Any],
    source: str,
    on_drift: Callable[[str, Policy], None] | None,
) -> Policy:
    """Compile a text that differs from the accepted one. It is kept once `on_drift` has it."""
    try:
        drift = compile_scope(project, source)
    except ScopeError as error:
        raise ScopeError(f"{error}\nA person must mend it and run `hedgerow accept`.") from None
    drift["libraries"] = accepted["libraries"]  # A hook's interpreter does not know its own.
    policy = Policy(project, agent, accepted, drift)
    if on_drift:
        file, text = Path(project.state, DRIFT_FILE), json.dumps(drift)
        with locked(project):  # Hooks of one batch run together.
            if not file.is_file() or file.read_bytes() != text.encode():
                if not same_meaning(accepted, drift):
                    on_drift(source, policy)
                write_whole(file, text, 0o600)
    return policy


def same_meaning(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    def meaning(compiled: Mapping[str, Any]) -> object:
        digests = {name: scope["digest"] for name, scope in compiled["scopes"].items()}
        return digests, compiled["ledger"], compiled["named_agents"]

    return meaning(one) == meaning(other)


def write_whole(file: Path, text: str, mode: int) -> None:
    """Replace a file so that a reader, or a crash, finds all of the old text or all of the new."""
    file = file.resolve()  # A link into a dotfiles repository stays a link.
    descriptor, draft = tempfile.mkstemp(dir=file.parent, prefix=f".{file.name}.")
    try:
        with open(descriptor, "wb") as stream:
            stream.write(text.encode())
            stream.flush()
            os.fchmod(descriptor, mode)
            os.fsync(descriptor)
        os.replace(draft, file)
    finally:
        Path(draft).unlink(missing_ok=True)
