"""What an agent is told at the start of a run: where its walls are, and the door in each."""

from collections.abc import Sequence

from ..policy import accepted
from ..policy.project import Project


def briefing(
    project: Project, agent: str | None, claude_args: Sequence[str] = (), *, subagent: bool = False
) -> str:
    """Raises ScopeError if the scope is missing, invalid or not accepted."""
    scope = accepted.load(project, agent).scopes[0]
    lines = [f"You may write in: {', '.join(rule.text for rule in scope.write)}."]
    lines += [f"Closed: {rule.text}. {rule.instead or ''}" for rule in scope.closed]
    return "\n".join(lines)
