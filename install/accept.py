"""Make the scope file, as it is now, the one in force."""

import hashlib
from dataclasses import dataclass

from ..ledger.append import append
from ..policy import store
from ..policy.accepted import Policy, read_own, read_own_source
from ..policy.compiler import compile_scope
from ..policy.errors import ScopeError
from ..policy.project import Project


@dataclass(frozen=True)
class Acceptance:
    fingerprint: str
    before: str | None  # The text that was in force until now.
    after: str


def accept(project: Project) -> Acceptance:
    source = read_own_source(project)
    compiled = compile_scope(project, source)
    fingerprint = hashlib.sha256(Policy(project, None, compiled).identity).hexdigest()
    with store.locked(project):
        try:
            old = read_own(project)
        except ScopeError:
            old = None  # Accepting is how a damaged copy is mended.
        if old != compiled:
            # Recorded first: a scope must never be in force without the ledger knowing.
            if old is None or (old["source"], old["scopes"]) != (source, compiled["scopes"]):
                text = hashlib.sha256(source.encode()).hexdigest()
                change = {"change": "accepted", "scope": text, "agent": None, "policy": fingerprint}
                append(project.state, "scope", {**change}, sync=True)
            store.save_accepted(project, compiled)
    return Acceptance(fingerprint, old["source"] if old else None, source)
