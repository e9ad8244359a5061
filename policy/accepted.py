"""The policy in force: the accepted scope and, if the file has drifted from it, the file too.

A call must pass both, so tightening is immediate and loosening waits for `hedgerow accept`.
"""

from __future__ import annotations

import os
import stat

from .errors import ScopeError
from .lean_json import loads
from .paths import join
from .scope import Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from .project import Project

ACCEPTED_FILE, DRIFT_FILE = "accepted.json", "drift.json"
MAX_SCOPE = 1 << 20
# Raise this when a release answers differently under the same scope. It is in the fingerprint.
RULES_VERSION = 1


class Policy:
    __slots__ = ("scopes",)

    def __init__(self, project: Project, agent: str | None, *compiled: Mapping[str, Any]) -> None:
        scopes = [Scope(project, each, _agent_key(project, each, agent)) for each in compiled]
        self.scopes = scopes[:1] + [new for new in scopes[1:] if new.digest != scopes[0].digest]

    @property
    def drifted(self) -> bool:
        return len(self.scopes) > 1

    @property
    def identity(self) -> bytes:
        """The bytes whose SHA-256 is the policy fingerprint."""
        digests = " ".join(scope.digest for scope in self.scopes)
        return f"hedgerow rules {RULES_VERSION} {digests}".encode()


def load(
    project: Project, agent: str | None, on_drift: Callable[[str, Policy], None] | None = None
) -> Policy:
    """The policy for one call. `on_drift` is told of each new text of the file, once."""
    source = read_source(project)
    accepted = read_accepted(project)
    if accepted is None:
        raise ScopeError(
            f"{project.scope_file} was never accepted (nothing in {project.state})."
            " A person must review it and run `hedgerow accept` in the project."
        )
    if source == accepted["source"]:
        return Policy(project, agent, accepted)
    drift = _read_compiled(project, DRIFT_FILE)
    if drift and drift["source"] == source:
        return Policy(project, agent, accepted, drift)
    from .store import drift_of

    return drift_of(project, agent, accepted, source, on_drift)


def ledger_options(project: Project) -> dict[str, str]:
    """From the accepted scope alone: an anchor is a command, so a new one is a loosening."""
    accepted = read_accepted(project)
    return accepted["ledger"] if accepted else {}


def read_source(project: Project) -> str:
    """The scope's text, the same whether or not it was saved with a BOM or CRLF."""
    file = project.scope_file
    try:
        if not stat.S_ISREG(os.stat(file).st_mode):
            raise ScopeError(f"{file} is not a file. Remove it and run `hedgerow install`.")
        with open(file, "rb") as stream:
            data = stream.read(MAX_SCOPE + 1)
        if len(data) > MAX_SCOPE:
            raise ScopeError(f"{file} is over {MAX_SCOPE >> 20} MB. Use * to shorten its lists.")
        return data.decode().removeprefix("\ufeff").replace("\r\n", "\n")
    except FileNotFoundError:
        raise ScopeError(f"{file} is missing. Restore it, or run `hedgerow install`.") from None
    except OSError as error:
        raise ScopeError(f"{file}: {error.strerror}. Make it readable.") from None
    except UnicodeDecodeError:
        raise ScopeError(f"{file} is not UTF-8. Save it as UTF-8.") from None


def read_accepted(project: Project) -> dict[str, Any] | None:
    accepted = _read_compiled(project, ACCEPTED_FILE)
    file = join(project.state, ACCEPTED_FILE)
    if accepted is None and os.path.lexists(file):
        raise ScopeError(
            f"{file} is damaged, unreadable or from a newer hedgerow."
            " A person must run `hedgerow accept` in the project."
        )
    return accepted


def _read_compiled(project: Project, name: str) -> dict[str, Any] | None:
    try:
        with open(join(project.state, name), "rb") as stream:
            compiled = loads(stream.read().decode())
        return compiled if (compiled["format"], compiled["project"]) == (1, project.root) else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _agent_key(project: Project, compiled: Mapping[str, Any], agent: str | None) -> str:
    if not agent or not compiled["named_agents"]:
        return ""
    if agent not in compiled["scopes"]:
        known = ", ".join(filter(None, compiled["scopes"])) or "none"
        raise ScopeError(
            f'HEDGEROW_AGENT is "{agent}", which "agents" in {project.scope_file} lacks'
            f" (it has: {known}). Correct the name, or add it and run `hedgerow accept`."
        )
    return agent
