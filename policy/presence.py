"""Is a person present in this session?"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# `hedgerow run` sets this to the id under which it keeps the run.
RUN_VARIABLE = "HEDGEROW_RUN"
ATTENDED_VARIABLE = "CLAUDE_CODE_SESSION_ATTENDED"
_ATTENDED_CLIENTS = ("cli", "claude-vscode", "claude-desktop")


def is_attended(environ: Mapping[str, str]) -> bool:
    """Whether a hook's environment says that a person is there. In doubt, nobody is."""
    # Copilot CLI does not say, and may have inherited the answer of a Claude Code above it.
    if environ.get(RUN_VARIABLE) or environ.get("COPILOT_CLI"):
        return False
    if said := environ.get(ATTENDED_VARIABLE):
        return said == "1"
    return environ.get("CLAUDE_CODE_ENTRYPOINT") in _ATTENDED_CLIENTS


def is_supervised(environ: Mapping[str, str], payload: Mapping[str, object]) -> bool:
    """Whether a person is there and is still asked about calls. Only then is anything eased."""
    return payload.get("permission_mode") != "bypassPermissions" and is_attended(environ)
