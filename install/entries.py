"""Our entries in Claude Code's settings."""

from typing import Any

from ..policy.project import WRAPPER_FILE

DEADLINE = 10  # Seconds until a hook is killed, and the call refused.
TIMEOUT = 30  # Claude Code's own limit. Above ours, since old clients run a call when it passes.

# Claude Code's name for each event that is only recorded, and the wrapper's. The wrapper's name,
# with `_` for `-`, is a module in hooks/.
RECORDING: dict[str, str] = {
    "SessionStart": "session-start",
    "PostToolUse": "post-tool-use",
    "PostToolUseFailure": "post-tool-use-failure",
    "PermissionDenied": "permission-denied",
    "PostToolBatch": "post-tool-batch",
    "SessionEnd": "session-end",
}

_WRAPPER = f'h="$HOME/{WRAPPER_FILE}"'
_NOT_INSTALLED = (
    "This project is guarded by hedgerow, which is not installed for this user."
    " A person must run this in a clone of hedgerow: make install PROJECT=<this project>"
)


def entries() -> dict[str, dict[str, Any]]:
    """One group of hooks for each event."""
    guard = {
        "type": "command",
        "command": (
            f"{_WRAPPER}; [ -e \"$h\" ] || {{ echo '{_NOT_INSTALLED}' >&2; exit 2; }};"
            ' "$h" pre-tool-use || exit 2'
        ),
        "timeout": TIMEOUT,
        "onFailure": "block",
    }
    groups: dict[str, dict[str, Any]] = {"PreToolUse": {"matcher": "*", "hooks": [guard]}}
    for event, name in RECORDING.items():
        # No `|| exit 2`: on these events it would halt the run or make it loop.
        command = f'{_WRAPPER}; [ ! -x "$h" ] || "$h" {name}'
        groups[event] = {"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT}]}
    return groups


def is_ours(command: object) -> bool:
    return isinstance(command, str) and f"$HOME/{WRAPPER_FILE}" in command
