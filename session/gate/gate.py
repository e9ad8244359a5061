"""The Stop gate: whether an agent may finish, and the verdict on its run.

passed    the checks pass or were not due, and nothing was tampered with
blocked   the agent was sent back
failed    something changed that the agent may not change, and cannot mend
unproven  the agent was let go without proof

Invariant: a block is in the ledger before it is given, and the ledger is where blocks are counted.
So a gate that cannot count does not block, and none can loop.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from ...clients.claude.background_work import pending_work
from ...clients.claude.hook_entries import TIMEOUTS
from ...common.text import counted
from ...policy import accepted
from ...policy.errors import ScopeError
from ...policy.project import Project
from ..changes.compare import Survey, survey
from ..context import CurrentRun
from ..history import BLOCKED, FAILED, PASSED, UNPROVEN
from . import replies
from .check_command import SandboxError, launcher
from .checks import Ran, run_check

GATE_SECONDS = TIMEOUTS["Stop"] - 30  # Then Claude Code would end it, with nothing recorded.

Check = Mapping[str, Any]


@dataclass
class Checked:
    """`records` is what the ledger keeps. A check's output goes to the agent alone."""

    records: list[dict[str, object]] = field(default_factory=list[dict[str, object]])
    failures: list[tuple[Check, str, Ran]] = field(default_factory=list[tuple[Check, str, Ran]])


def stop_rules(project: Project, agent: str | None) -> Mapping[str, Any]:
    """From the accepted scope alone: a check is a command, so a new one is a loosening."""
    scope = accepted.read_accepted(project)
    if scope is None:
        raise ScopeError(f"{project.scope_file} was never accepted. Run `hedgerow accept`.")
    accepted.Policy(project, agent, scope)  # Raises for an agent that the scope lacks.
    return scope["scopes"][agent if agent and scope["named_agents"] else ""]["stop"]


def judge(project: Project, agent: str | None, payload: Mapping[str, object]) -> dict[str, str]:
    """Record a verdict, and return what Claude Code is to be told."""
    rules: Mapping[str, Any] = {"checks": [], "max_blocks": 0}
    doubts: list[str] = []
    try:
        rules = stop_rules(project, agent)
        accepted.load(project, agent)  # With a broken file, every call was refused.
    except ScopeError as error:
        doubts.append(str(error).partition("\n")[0])
    is_subagent = payload.get("hook_event_name") == "SubagentStop"
    checks = [check for check in rules["checks"] if check.get("subagents") or not is_subagent]
    if is_subagent and not checks:
        return {}
    run = CurrentRun(project, agent, payload)
    if pending := pending_work(payload):
        doubts.append(f"{counted(pending, 'background task')} had not finished")
    found, checked = survey(run), Checked()
    # An unattended run that has failed is not worth another turn.
    if not doubts and (run.attended or not found.problems):
        try:
            found, checked = _check(run, checks, found, sandbox=rules.get("sandbox", False))
        except SandboxError as error:
            doubts.append(str(error))
    blocks, most = _blocks_so_far(run), rules["max_blocks"]
    details: dict[str, object] = {"changed": found.changed, "checks": checked.records}
    details |= {"excused": found.excused} if found.excused else {}
    failing = ", ".join(f"{check['name']} ({ran.problem})" for check, _, ran in checked.failures)

    if blocks < most and not doubts and (run.attended or not found.problems):
        # The account belongs in the agent's last message, so it is asked for as late as can be.
        asks = rules.get("explain_refusals") and (not failing or blocks + 1 == most)
        refusals = run.history.refusals() if asks and not _was_asked(run) else []
        if failing or refusals:
            why = f"failing: {failing}" if failing else "asked what its refusals left undone"
            run.record(BLOCKED, why, blocks=blocks + 1, asked=bool(refusals), **details)
            return replies.block(checked.failures, refusals, run.project.named, blocks + 1, most)

    if failing:
        doubts.append(f"still failing after {counted(blocks, 'block')}: {failing}")
    doubts += found.doubts
    verdict = FAILED if found.problems else UNPROVEN if doubts else PASSED
    why = "; ".join(found.problems or doubts) or _how_it_passed(checked)
    run.record(verdict, why, blocks=blocks, **details)
    waits = verdict == UNPROVEN and pending
    return {} if verdict == PASSED or waits else replies.notice(verdict, why)


def _check(
    run: CurrentRun, checks: list[Check], found: Survey, *, sandbox: bool
) -> tuple[Survey, Checked]:
    """Run the checks that are due, and survey again: they run code that the agent wrote."""
    passes = {
        record.get("state")
        for entry in run.history.own
        if entry.get("kind") == "verdict"
        for record in entry.get("checks", [])
    }
    checked = Checked()
    due: list[tuple[Check, str]] = []
    for tree in [found.here] if run.subagent else list(found.trees) or [found.here]:
        for check in checks:
            if check.get("always"):
                due.append((check, tree))
            elif tree not in found.trees:
                checked.records.append({"name": check["name"], "result": "skipped"})
            elif (state := _state(check, tree, found)) and state in passes:
                checked.records.append({"name": check["name"], "result": "passed-before"})
            else:
                due.append((check, tree))
    if not due:
        return found, checked
    with launcher(run.project, run.agent, sandbox) as argv_of:
        environ = run.project.environ
        results = [run_check(argv_of(c["run"]), tree, c["timeout"], environ) for c, tree in due]
    after = survey(CurrentRun(run.project, run.agent, run.payload), found)
    for (check, tree), ran in zip(due, results, strict=True):
        record: dict[str, object] = {"name": check["name"], "seconds": ran.seconds}
        if ran.problem:
            checked.failures.append((check, tree, ran))
            record |= {"result": "failed", "problem": ran.problem}
        else:
            # What the checks themselves wrote is no reason to run them again. But while a
            # subagent's ran, its parent may have been editing.
            state = _state(check, tree, found if run.subagent else after)
            record |= {"result": "passed", "state": state}
        checked.records.append(record)
    after.problems = list(dict.fromkeys(found.problems + after.problems))
    return after, checked


def _state(check: Check, tree: str, found: Survey) -> str | None:
    """Names this check on this state of this tree."""
    digest = found.trees.get(tree)
    return digest and sha256(json.dumps([check["run"], tree, digest]).encode()).hexdigest()[:32]


def _blocks_so_far(run: CurrentRun) -> int:
    """A pass starts the count anew, and so does a person's next prompt."""
    counts = [entry for entry in run.history.verdicts(run.subagent) if "blocks" in entry]
    if not counts or counts[-1]["verdict"] == PASSED:
        return 0
    return 0 if run.attended and not run.payload.get("stop_hook_active") else counts[-1]["blocks"]


def _was_asked(run: CurrentRun) -> bool:
    return bool(run.subagent) or any(entry.get("asked") for entry in run.history.verdicts())


def _how_it_passed(checked: Checked) -> str:
    if not checked.records:
        return "no checks are set"
    passed = sum(record["result"] != "skipped" for record in checked.records)
    return f"{counted(passed, 'check')} passed" if passed else "nothing changed, so no check ran"
