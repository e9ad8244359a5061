"""Who refused a call, judged by the text that Claude Code gave the model.

The text can hold the values of variables, so only its class is stored. Wording changes between
releases; it says who refused, while the absence of a PostToolUse event says that someone did.
"""

from __future__ import annotations

# (how the text starts, what it holds, who refused, reason). The first match wins. Rows that match
# by their start come first, since the rest of a text can quote the command.
_REFUSALS = (
    ("hedgerow", "", "guard", "unrecorded"),
    ("PreToolUse:", " hook error: hedgerow", "guard", "unrecorded"),
    ("PreToolUse:", "/.hedgerow/hook", "guard", "unrecorded"),
    ("PreToolUse:", "", "hook", "hook"),
    ("The user doesn't want to", "", "person", "declined"),
    ("Permission to use ", " with command ", "rule", "deny-rule"),
    ("Permission to use ", "don't ask mode", "list", "dont-ask"),
    # What a background subagent gets, since nobody can be asked on its behalf.
    ("Permission to use ", " has been denied. IMPORTANT", "list", "unlisted"),
    ("Permission to ", "has been denied", "rule", "deny-rule"),
    ("File is ", "your permission settings", "rule", "deny-rule"),
    ("Error: No such tool available", "is disabled for this session", "rule", "tool-disabled"),
    ("Error: No such tool available", "exists but is not enabled", "rule", "tool-disabled"),
    ("Auto mode ", "", "classifier", "classifier"),
    ("Permission for this action ", "", "classifier", "classifier"),
    ("Permission for this tool use was denied", "tool use was rejected", "person", "declined"),
    ("Permission for this tool use was denied", " approval", "list", "unlisted"),
    ("Claude requested permissions", "", "list", "unlisted"),
    ("This command requires approval", "", "list", "unlisted"),
    ("This Bash command contains multiple operations", "", "list", "unlisted"),
    ("Contains ", "", "list", "shell-construct"),
    ("Brace expansion", "", "list", "shell-construct"),
    ("", "was blocked. For security", "list", "outside"),
    ("", "needs approval", "list", "shell-write"),
    ("", "can't be checked", "list", "shell-construct"),
    ("", "evaluates arguments as shell code", "list", "shell-construct"),
    ("", "requires approval", "list", "unlisted"),
)
TOOL_ERROR = "<tool_use_error>"
INLINE_COMMAND = "Shell command permission check failed for pattern "


def refuser(text: str) -> tuple[str, str] | None:
    """Return (who refused, reason), or None if `text` is no refusal that we know."""
    rejected = text.startswith(TOOL_ERROR)
    text = text.removeprefix(TOOL_ERROR)
    for start, part, by, reason in _REFUSALS:
        # A rejected input is quoted back, as by an Edit that found no match, and may say anything.
        if text.startswith(start) and part in text and (start or not rejected):
            return by, reason
    return None
