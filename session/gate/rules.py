"""The scope's `stop` section: which checks to run, and how often the gate may block."""

from collections.abc import Mapping
from typing import Any

from ...policy import accepted
from ...policy.errors import ScopeError
from ...policy.presence import is_sandboxed
from ...policy.project import Project

StopRules = Mapping[str, Any]
Check = Mapping[str, Any]


def stop_rules(project: Project, agent: str | None) -> StopRules:
    """Return the rules of the accepted scope. A check is a command, so a new one is a loosening."""
    scope = accepted.read_accepted(project)
    if scope is None:
        raise ScopeError(f"{project.scope_file} was never accepted. Run `hedgerow accept`.")
    accepted.Policy(project, agent, scope)  # Raises for an agent that the scope lacks.
    rules = scope["scopes"][agent if agent and scope["named_agents"] else ""]["stop"]
    # A check runs the agent's code, which would otherwise be a way out of the sandbox.
    return {**rules, "sandbox": True} if is_sandboxed(project.environ) else rules


def checks_for(rules: StopRules, *, subagent: bool, attended: bool = False) -> list[Check]:
    """Return the checks that the main agent must pass, or those that a subagent must."""
    checks = [check for check in rules["checks"] if check.get("attended", True) or not attended]
    return [check for check in checks if check.get("subagents") or not subagent]
