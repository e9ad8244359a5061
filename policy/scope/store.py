"""Write compiled scopes to the state folder. This is the slow path: it loads pydantic."""

import json
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from ..accepted import DRIFT_FILE, Policy
from ..errors import ScopeError
from ..project import Project
from .compile import compile_scope


def locked(project: Project) -> BaseFileLock:
    """Held while a project's state or settings are edited."""
    project.make_state()
    return FileLock(Path(project.state, "edit.lock"), mode=0o600)


def save_accepted(project: Project, compiled: Mapping[str, Any]) -> None:
    project.mark_accepted(project.root)
    write_whole(Path(project.accepted_file), json.dumps(compiled), 0o600)
    Path(project.state, DRIFT_FILE).unlink(missing_ok=True)


def compile_drift(
    project: Project,
    agent: str | None,
    held: Sequence[Mapping[str, Any]],
    source: str,
    on_drift: Callable[[str, Policy], None] | None,
    cache: str,
    file: str | None,
) -> dict[str, Any]:
    """Compile a text that differs from the accepted one. It is kept once `on_drift` has it."""
    try:
        drift = compile_scope(project, source, file)
    except ScopeError as error:
        command = "hedgerow accept --user" if file else project.accept_command
        raise ScopeError(f"{error}\nA person must mend it and run `{command}`.") from None
    drift["libraries"] = held[0]["libraries"]  # A hook's interpreter does not know its own.
    policy = Policy(project, agent, *held, drift)
    if on_drift:
        kept, text = Path(project.state, cache), json.dumps(drift)
        with locked(project):  # Hooks of one batch run together.
            if not kept.is_file() or kept.read_bytes() != text.encode():
                if not same_meaning(held[0], drift):
                    on_drift(source, policy)
                write_whole(kept, text, 0o600)
    return drift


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
