"""Make the scope file, as it is now, the one in force."""

import hashlib
import os
from dataclasses import dataclass
from typing import Any

from ..ledger.append import append
from ..ledger.entries import scope_fields
from ..policy.accepted import Policy, read_own, read_own_source
from ..policy.errors import ScopeError
from ..policy.project import Project
from ..policy.scope import store
from ..policy.scope.compile import compile_scope
from ..policy.user_level import inherited
from .errors import InstallError


@dataclass(frozen=True)
class Acceptance:
    fingerprint: str
    before: str | None  # The text that was in force until now.
    after: str
    changed: bool


def accept(project: Project) -> Acceptance:
    if project.managed:
        raise InstallError(
            f"root keeps this project's accepted scope. Run `{project.accept_command}`."
        )
    if not os.path.lexists(project.scope_file) and inherited(project):
        raise InstallError(
            f"{project.root} uses the user-level scope. Run `hedgerow accept --user` for that,"
            " or `hedgerow install` to give the project its own."
        )
    compiled = compile_scope(project, read_own_source(project))
    with store.locked(project):
        # Recorded first: a scope must never be in force without the ledger knowing.
        accepted = record(project, compiled)
        if accepted.changed:
            store.save_accepted(project, compiled)
    return accepted


def in_force(project: Project) -> dict[str, Any] | None:
    try:
        return read_own(project)
    except ScopeError:
        return None  # Accepting is how a damaged copy is repaired.


def record(project: Project, compiled: dict[str, Any]) -> Acceptance:
    """Tell the ledger of a scope that is about to be in force, unless it is so already."""
    old, source = in_force(project), compiled["source"]
    fingerprint = hashlib.sha256(Policy(project, None, compiled).identity).hexdigest()
    if old is None or (old["source"], old["scopes"]) != (source, compiled["scopes"]):
        fields = scope_fields("accepted", source, None, fingerprint)
        append(project.state, "scope", fields, sync=True)
    return Acceptance(fingerprint, old["source"] if old else None, source, old != compiled)
