"""The policy in force: the accepted scope and, if the file has drifted from it, the file too.

A call must pass both, so tightening is immediate and loosening waits for `hedgerow accept`.
"""

from __future__ import annotations

import os
import stat

from ..common.lean_json import loads
from .errors import ScopeError
from .fs.paths import join
from .project import SCOPE_FILE
from .scope.scope import Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

    from .project import Project

DRIFT_FILE = "drift.json"
MAX_SCOPE = 1 << 20
# Raise this when a release answers differently under the same scope. It is in the fingerprint.
RULES_VERSION = 1


class Policy:
    """`files` gives the name by which a message cites each scope's file."""

    __slots__ = ("files", "scopes")

    def __init__(self, project: Project, agent: str | None, *compiled: Mapping[str, Any]) -> None:
        scopes = [Scope(project, each, _agent_key(project, each, agent)) for each in compiled]
        self.scopes = scopes[:1] + [new for new in scopes[1:] if new.digest != scopes[0].digest]
        self.files = {
            scope: str(each.get("file", SCOPE_FILE))
            for scope, each in zip(scopes, compiled, strict=True)
        }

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
    accepted = read_own(project)
    if accepted is None:
        from .user_level import load_inherited

        return load_inherited(project, agent, on_drift)
    if on_drift and project.named != project.root:
        # The agent can cut a worktree loose, which must not win it the user-level scope.
        project.mark_accepted(project.named)
    source = read_own_source(project)
    if source == accepted["source"]:
        return Policy(project, agent, accepted)
    drift = drift_from(project, agent, [accepted], source, on_drift, DRIFT_FILE)
    return Policy(project, agent, accepted, drift)


def drift_from(
    project: Project,
    agent: str | None,
    held: Sequence[Mapping[str, Any]],
    source: str,
    on_drift: Callable[[str, Policy], None] | None,
    cache: str,
    file: str | None = None,
) -> dict[str, Any]:
    """An unaccepted text, compiled. `held` is what applies beside it, the accepted scope first."""
    drift = _read_compiled(project, join(project.state, cache))
    if drift and drift["source"] == source:
        return drift
    from .scope.store import compile_drift

    return compile_drift(project, agent, held, source, on_drift, cache, file)


def ledger_options(project: Project) -> dict[str, str]:
    """From the accepted scope alone: an anchor is a command, so a new one is a loosening."""
    accepted = read_accepted(project)
    return accepted["ledger"] if accepted else {}


def read_source(project: Project) -> str:
    """The text of the project's scope file or, where that stands in for it, of the user's."""
    if not os.path.lexists(project.scope_file):
        from .user_level import UserLevel, inherited

        if inherited(project):
            return read_own_source(UserLevel(project.environ))
    return read_own_source(project)


def read_own_source(project: Project) -> str:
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
    """The accepted scope that applies: the project's or, if it never had one, the user's."""
    if accepted := read_own(project):
        return accepted
    from .user_level import inherited

    return inherited(project)


def read_own(project: Project) -> dict[str, Any] | None:
    file = project.accepted_file
    accepted = _read_compiled(project, file)
    if accepted is None and os.path.lexists(file):
        raise ScopeError(
            f"{file} is damaged, unreadable or from a newer hedgerow."
            f" A person must run `{project.accept_command}` in the project."
        )
    return accepted


def _read_compiled(project: Project, file: str) -> dict[str, Any] | None:
    try:
        with open(file, "rb") as stream:
            compiled = loads(stream.read().decode())
        return compiled if (compiled["format"], compiled["project"]) == (1, project.root) else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _agent_key(project: Project, compiled: Mapping[str, Any], agent: str | None) -> str:
    if not agent or not compiled["named_agents"]:
        return ""
    if agent not in compiled["scopes"]:
        known = ", ".join(filter(None, compiled["scopes"])) or "none"
        file = compiled.get("file", project.scope_file)
        raise ScopeError(
            f'the agent is "{agent}" (HEDGEROW_AGENT or --agent), which "agents" in {file} lacks'
            f" (it has: {known}). Correct the name, or add it and run `hedgerow accept`."
        )
    return agent
