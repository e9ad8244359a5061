"""The one line that a person sees at the start of a session."""

from collections.abc import Mapping

from ...common.text import counted
from ...policy import accepted
from ...policy.attended.grants import for_session
from ...policy.errors import ScopeError
from ...policy.project import Project


def start_line(project: Project, agent: str | None, payload: Mapping[str, object]) -> str:
    try:
        policy = accepted.load(project, agent)
    except ScopeError as error:
        return f"hedgerow refuses every call: {' '.join(str(error).split())}"
    parts = [f"hedgerow is on ({policy.files[policy.scopes[0]]})."]
    if all(scope.observing for scope in policy.scopes):
        parts.append("It only observes.")
    if policy.drifted:
        parts.append(f"An edit awaits `{project.accept_command}`.")
    if grants := for_session(project, payload.get("session_id")):
        parts.append(f"{counted(len(grants), 'grant')} in force: !hedgerow grant --list")
    return " ".join(parts)
