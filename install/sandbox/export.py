"""A scope as settings for the kernel's sandbox: Claude Code's own, or sandbox-runtime."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...policy import accepted
from ...policy.fs.paths import join
from ...policy.hosts.names import allowed_by_all
from ...policy.project import Project
from ...policy.scope.builtin import client_folder
from .plan import Gap, SandboxPlan


@dataclass(frozen=True)
class Export:
    claude_code: dict[str, Any]
    runtime: dict[str, Any]
    not_expressed: list[Gap]


def runtime_settings(project: Project, agent: str | None) -> dict[str, Any]:
    """Return what `srt --settings FILE` takes. The network is closed."""
    closed: dict[str, list[str]] = {"allowedDomains": [], "deniedDomains": []}
    return {**export(project, agent).runtime, "network": closed}


def export(project: Project, agent: str | None, domains: Sequence[str] = ()) -> Export:
    """Return the settings for both sandboxes, and the rules that they cannot express.

    They follow the policy in force, so an edit that is not yet accepted only tightens them.
    """
    scopes = accepted.load(project, agent).scopes
    plan = SandboxPlan(project, scopes)
    hosts = allowed_by_all([scope.hosts for scope in scopes])
    domains = list(dict.fromkeys([*(hosts or ()), *domains]))
    sandbox = {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        # Its default would approve every sandboxed command, and hedgerow never allows.
        "autoAllowBashIfSandboxed": False,
        "filesystem": plan.filesystem([join(client_folder(project), "shell-snapshots")]),
        "network": {"allowedDomains": list(domains)},
    }
    runtime = {
        "filesystem": plan.filesystem([]),
        "network": {"allowedDomains": list(domains), "deniedDomains": []},
    }
    if hosts is None and not domains:
        why = 'is closed, as the scope has no "hosts"; add that key, or use --allow-domain'
        plan.gaps.append(Gap("network", why))
    return Export({"sandbox": sandbox}, runtime, list(dict.fromkeys(plan.gaps)))
