"""Say whether `hedgerow run --sandbox` would work here. It is optional, so a no is no warning."""

from collections.abc import Iterator, Sequence

from ...common.findings import OK, Finding
from ...policy import accepted
from ...policy.errors import ScopeError
from ...policy.hosts.names import allowed_by_all
from ...policy.project import Project
from ..sandbox.export import working_folders
from ..sandbox.needs import obstacles
from ..sandbox.openings import openings
from ..sandbox.plan import SandboxPlan


def sandbox_findings(
    project: Project, version: tuple[int, ...] | None, claude_args: Sequence[str]
) -> Iterator[Finding]:
    try:
        scopes = accepted.load(project, project.environ.get("HEDGEROW_AGENT") or None).scopes
    except ScopeError:
        return  # Another check has said so.
    compiled = (accepted.read_accepted(project) or {}).get("scopes", {})
    has_checks = any(scope["stop"]["checks"] for scope in compiled.values())
    plan, working = SandboxPlan(project, scopes), working_folders(project, claude_args)
    if found := obstacles(plan, working, version, has_checks=has_checks):
        why = " Also, ".join(map(str, found))
        message = f"`hedgerow run --sandbox`, which is optional, would not work here: {why}"
    else:
        hosts = allowed_by_all([scope.hosts for scope in scopes]) or []
        opened = openings(project, hosts, claude_args)
        message = " ".join(["`hedgerow run --sandbox` would work here.", *opened])
    yield Finding(OK, "sandbox", message)
