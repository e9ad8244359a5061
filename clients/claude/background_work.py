"""Background work, while which the gate neither checks nor blocks."""

from collections.abc import Mapping

from ...common.json_types import is_array, is_object

_ENDED = ("completed", "failed", "killed", "stopped", "cancelled")


def pending_work(payload: Mapping[str, object]) -> int:
    """How many tasks are still going. A subagent that is stopping finds itself in the list."""
    tasks, own = payload.get("background_tasks"), payload.get("agent_id", "")
    listed = filter(is_object, tasks if is_array(tasks) else [])
    return sum(task.get("status") not in _ENDED and task.get("id") != own for task in listed)
