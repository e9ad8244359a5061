"""Claude Code's background tasks. While one is running, the gate neither checks nor blocks."""

from collections.abc import Mapping

from ...common.json_types import as_array, is_object

_ENDED = ("completed", "failed", "killed", "stopped", "cancelled")


def pending_work(payload: Mapping[str, object]) -> int:
    """Count the tasks that are still going, less the subagent that is itself stopping."""
    tasks = filter(is_object, as_array(payload.get("background_tasks")))
    own_id = payload.get("agent_id", "")
    return sum(task.get("status") not in _ENDED and task.get("id") != own_id for task in tasks)
