"""A run's beginning and its end, as the ledger gets them."""

from collections.abc import Generator, Mapping
from contextlib import contextmanager

from ..clients.claude.hook_entries import TIMEOUTS
from ..clients.claude.parent_process import client_args
from ..clients.claude.permissions.load import load_permissions
from ..common.lean import sha256_hex
from ..ledger.append import append
from ..ledger.entries import name, session_fields
from ..policy import accepted
from ..policy.presence import RUN_VARIABLE
from ..policy.project import Project
from .changes.baseline import BaselineStore
from .config_change import describe_wiring
from .context import CurrentRun
from .gate.compare import compare_with_baseline
from .history import BLOCKED, FAILED, UNPROVEN

BEGIN_SECONDS = TIMEOUTS["SessionStart"] - 5


def begin(project: Project, agent: str | None, payload: dict[str, object]) -> None:
    """Record the start, with as much as can be found out. After compaction the baseline stays."""
    fields = session_fields(payload, agent, "source") | dict.fromkeys(("permissions", "policy"))
    fields["run_id"] = name(project.environ.get(RUN_VARIABLE))
    store = BaselineStore(project, agent, name(payload.get("session_id")))
    with _noting_errors(fields):
        fields["permissions"] = load_permissions(project, client_args(project.environ)).digest
    with store.locked():
        with _noting_errors(fields):
            policy = accepted.load(project, agent)
            fields["policy"] = sha256_hex(policy.identity)
            if payload.get("source") != "compact":
                fields["baseline"] = store.make(policy, describe_wiring(project))
        append(project.state, "session-start", fields)


@contextmanager
def _noting_errors(fields: dict[str, object]) -> Generator[None]:
    """Put any error in `fields` and go on, since nothing may keep the start out of the ledger.

    With no baseline, the run is unproven.
    """
    try:
        yield
    except Exception as error:
        fields["problem"] = f"{type(error).__name__}: {error}"[:300]


def conclude(project: Project, agent: str | None, payload: Mapping[str, object]) -> None:
    """Give a run that ended with no verdict the one that it has earned.

    A pass is looked at once more, since a script can outlast the turn that started it.
    """
    run = CurrentRun(project, agent, payload)
    standing, earlier = run.history.standing_verdict(), run.history.verdicts()
    if standing is None or (standing["verdict"] != FAILED and not run.attended):
        found = compare_with_baseline(run)
        if found.problems:
            run.record(FAILED, "; ".join(found.problems), changed=found.changed)
        elif standing is None:
            why = "it ended before the gate had judged it"
            if earlier and earlier[-1]["verdict"] == BLOCKED:
                why = f"it ended after a block; {earlier[-1].get('why')}"
            run.record(UNPROVEN, why, changed=found.changed)
    run.store.retire()
