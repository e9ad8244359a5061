"""The `--json` output of `refusals` and `lint`, in the spelling of version 1.

Programs depend on those keys and values, so where the code has a plainer name it is mapped here.
Every other field of a report's dataclasses is printed under its own name.
"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # Neither command loads the other's modules.
    from ..advice.fixes import Habit
    from ..lint.lint import LintFinding, LintReport
    from .model import RefusalReport

_KEYS = {"fixes": "mends", "instead": "door"}
_VALUES = {"path-rule": "wall", "alternative": "door", "permission rules": "list"}


def of_refusals(report: "RefusalReport") -> dict[str, Any]:
    """Return the report for orjson, which writes the dataclasses that are left in it."""
    agents = {
        name: vars(agent) | {"habits": [_habit(habit) for habit in agent.habits]}
        for name, agent in report.agents.items()
    }
    return vars(report) | {"agents": agents}


def of_lint(report: "LintReport") -> dict[str, Any]:
    """Return the lint report as plain data."""
    return vars(report) | {"findings": [_finding(each) for each in report.findings]}


def _habit(habit: "Habit") -> dict[str, Any]:
    fixes = [asdict(fix) | {"kind": _value(fix.kind)} for fix in habit.fixes]
    return _with_keys(vars(habit) | {"kind": _value(habit.kind), "fixes": fixes})


def _finding(finding: "LintFinding") -> dict[str, Any]:
    return _with_keys(vars(finding) | {"by": [_value(by) for by in finding.by]})


def _with_keys(fields: dict[str, Any]) -> dict[str, Any]:
    return {_KEYS.get(key, key): value for key, value in fields.items()}


def _value(value: str) -> str:
    return _VALUES.get(value, value)
