"""Choose the checks that are due, run them, and collect their results."""

import json
from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple

from ...policy import accepted
from ..context import CurrentRun
from .check_command import launcher
from .checks import Ran, run_check
from .compare import Comparison, compare_with_baseline
from .rules import Check, checks_for
from .turn import made_no_call


class FailedCheck(NamedTuple):
    check: Check
    tree: str
    ran: Ran


@dataclass
class CheckResults:
    """`records` is what the ledger keeps. A check's output goes to the agent alone."""

    records: list[dict[str, object]] = field(default_factory=list[dict[str, object]])
    failures: list[FailedCheck] = field(default_factory=list[FailedCheck])

    @property
    def failing(self) -> str:
        """The failed checks in a line, such as `tests (exit 1)`."""
        return ", ".join(f"{each.check['name']} ({each.ran.problem})" for each in self.failures)


def run_due_checks(
    run: CurrentRun, checks: list[Check], before: Comparison, *, sandbox: bool
) -> tuple[CheckResults, Comparison]:
    """Run the checks that are due, and then compare again: they run code that the agent wrote."""
    results = CheckResults()
    due: list[tuple[Check, str]] = []
    passed, idle = _states_that_passed(run), made_no_call(run)
    for tree in _trees_to_check(run, before):
        for check in checks:
            if reason := _why_not_due(check, tree, before, passed, idle):
                results.records.append({"name": check["name"], "result": reason})
            else:
                due.append((check, tree))
    if not due:
        return results, before

    with launcher(run.project, run.agent, sandbox) as argv_of:
        finished = [
            run_check(argv_of(check["run"]), tree, check["timeout"], run.project.environ)
            for check, tree in due
        ]
    after = compare_with_baseline(CurrentRun(run.project, run.agent, run.payload), before)
    after.problems = list(dict.fromkeys(before.problems + after.problems))

    # What the checks themselves wrote is no reason to run them again. But while a subagent's ran,
    # its parent may have been editing.
    proven = before if run.subagent else after
    for (check, tree), ran in zip(due, finished, strict=True):
        record: dict[str, object] = {"name": check["name"], "seconds": ran.seconds}
        if ran.problem:
            results.failures.append(FailedCheck(check, tree, ran))
            record |= {"result": "failed", "problem": ran.problem}
        else:
            record |= {"result": "passed", "state": _state(check, tree, proven)}
        results.records.append(record)
    return results, after


def checks_awaiting_accept(
    run: CurrentRun, checks: list[Check], comparison: Comparison
) -> list[str]:
    """Name the checks that would have been due, had the scope file been accepted."""
    idle = made_no_call(run)

    def due(candidates: list[Check]) -> dict[str, str]:
        return {
            check["run"]: check["name"]
            for check in candidates
            for tree in _trees_to_check(run, comparison)
            if not _why_not_due(check, tree, comparison, set(), idle)
        }

    wanted: dict[str, str] = {}
    for scope in accepted.awaiting_accept(run.project):
        rules = scope["scopes"].get(run.agent, scope["scopes"][""])["stop"]
        wanted |= due(checks_for(rules, subagent=run.subagent is not None))
    covered = due(checks)
    return [name for command, name in wanted.items() if command not in covered]


def _trees_to_check(run: CurrentRun, comparison: Comparison) -> list[str]:
    if run.subagent or not comparison.changed_trees:
        return [comparison.current_tree]
    return list(comparison.changed_trees)


def _why_not_due(
    check: Check, tree: str, comparison: Comparison, passed: set[object], idle: bool
) -> str | None:
    """Return the result to record for a check that need not run, or None if it must.

    What has changed during a run that is `idle`, and has made no call, is another's work.
    """
    if check.get("always"):
        return None
    if idle or tree not in comparison.changed_trees:
        return "skipped"
    state = _state(check, tree, comparison)
    return "passed-before" if state and state in passed else None


def _states_that_passed(run: CurrentRun) -> set[object]:
    verdicts = (entry for entry in run.history.own if entry.get("kind") == "verdict")
    return {record.get("state") for entry in verdicts for record in entry.get("checks", [])}


def _state(check: Check, tree: str, comparison: Comparison) -> str | None:
    """Return a name for this check on this state of this tree, if the state is known."""
    digest = comparison.changed_trees.get(tree)
    if digest is None:
        return None
    return sha256(json.dumps([check["run"], tree, digest]).encode()).hexdigest()[:32]
