"""Who refused a call, judged by the text that Claude Code gave the model.

The text can hold the values of variables, so only its class is stored. Wording changes between
releases; it says who refused, while the absence of a PostToolUse event says that someone did.
"""

from __future__ import annotations

UNKNOWN = "unknown"
OUTAGE = "outage"  # Nobody meant the refusal: what should have judged the call was not working.
# How the permission rules' many objections to one command start.
_UNLISTED = (
    *("Dangerous rm", "Execute skill: ", "Accesses /proc/", "Path contains '..'", "find with '"),
    *("awk program contains", "jq command contains", "A wildcard outside quotes"),
)
_CONSTRUCTS = (
    *("Contains ", "Brace ", "A here-document", "Text after the heredoc", "A line starting with #"),
    *("This command changes ", "Commands that change directories", "Arithmetic expansion"),
    *("Parse error", "Parser ", "Command appears to be", "Redirect ", "Unrecognized redirect"),
    *("HOME assignment", "IFS assignment", "PATH assignment", "declare ", "Zsh builtin"),
)
# What a hook leaves when it breaks. A shell or Python that cannot read its script exits 2, too.
_BROKEN_HOOK = (
    *("; blocking because onFailure", "Traceback (most recent call last)", "can't open file"),
    *(": cannot open ", ": Can't open ", ": Syntax error", ": syntax error", ": not found"),
    *(": command not found", ": No such file or directory", "No space left on device"),
)
_NO_ANSWER = ("Tool permission request failed", "Tool permission stream closed", "Stream closed")
# Older clients' refusals, which have no reason. Only saved output holds them.
_OLD_STARTS = (
    *("Command contains ", "This command uses ", "This command contains ", "Compound command "),
    *("Compound commands ", "Hook PreToolUse", "* operation blocked by hook"),
    *("Tool use rejected", "Tool use denied", "Tool use was rejected"),
    *("Tool use was denied", "Permission denied by hook"),
)
_OLD_BY_A_PERSON = ("User rejected", "User denied", "Permission denied by user")
# (how the text starts, what it holds, who refused, reason). The first match wins. Rows that match
# by their start come first, since the rest of a text can quote the command. In a start, * is
# any one word. The ledger stores the last two columns; "list" there is the permission rules.
_REFUSALS = (
    ("hedgerow", "", "guard", "unrecorded"),
    ("PreToolUse:", " hook error: hedgerow", "guard", "unrecorded"),
    ("PreToolUse:", "/.hedgerow/hook", "guard", "unrecorded"),
    *(("PreToolUse:", sign, "hook", OUTAGE) for sign in _BROKEN_HOOK),
    ("PreToolUse:", "", "hook", "hook"),
    *((start, "", UNKNOWN, OUTAGE) for start in _NO_ANSWER),
    ("The user doesn't want to", "", "person", "declined"),
    ("Permission to use ", " with command ", "rule", "deny-rule"),
    ("Permission to use ", "don't ask mode", "list", "dont-ask"),
    # What a background subagent gets, since nobody can be asked on its behalf.
    ("Permission to use ", " has been denied. IMPORTANT", "list", "unlisted"),
    ("Permission to ", "has been denied", "rule", "deny-rule"),
    ("File is ", "your permission settings", "rule", "deny-rule"),
    ("Error: No such tool available", "is disabled for this session", "rule", "tool-disabled"),
    ("Error: No such tool available", "exists but is not enabled", "rule", "tool-disabled"),
    ("Auto mode ", "unavailable", "classifier", OUTAGE),
    ("Auto mode ", "could not evaluate", "classifier", OUTAGE),
    ("Auto mode ", "", "classifier", "classifier"),
    ("Permission for this action ", "", "classifier", "classifier"),
    ("Permission for this tool use was denied", "tool use was rejected", "person", "declined"),
    ("Permission for this tool use was denied", " approval", "list", "unlisted"),
    ("Claude requested permissions", "", "list", "unlisted"),
    ("This command requires approval", "", "list", "unlisted"),
    ("This Bash command contains multiple operations", "", "list", "unlisted"),
    ("Permission for this command was denied by a built-in", "", "list", "unlisted"),
    ("Skill execution blocked by permission rules", "", "rule", "deny-rule"),
    *((start, "", "list", "unlisted") for start in _UNLISTED),
    *((start, "", "list", "shell-construct") for start in _CONSTRUCTS),
    ("", "so auto mode cannot determine the safety", "classifier", OUTAGE),
    ("", "was blocked by a deny rule", "rule", "deny-rule"),
    ("", "is outside the allowed working directories", "list", "outside"),
    ("", "while in plan mode", "list", "unlisted"),
    ("", "manual approval", "list", "unlisted"),
    ("", "runtime-determined", "list", "shell-construct"),
    ("", "was blocked. For security", "list", "outside"),
    ("", "needs approval", "list", "shell-write"),
    ("", "can't be checked", "list", "shell-construct"),
    ("", "evaluates arguments as shell code", "list", "shell-construct"),
    ("", "requires approval", "list", "unlisted"),
    *((start, "", "person", "") for start in _OLD_BY_A_PERSON),
    *((start, "", UNKNOWN, "") for start in _OLD_STARTS),
    ("Permission to * ", " denied", UNKNOWN, ""),
)
TOOL_ERROR = "<tool_use_error>"
INLINE_COMMAND = "Shell command permission check failed for pattern "


def refuser(text: str, *, old_clients: bool = False) -> tuple[str, str] | None:
    """Return (who refused, reason), or None if `text` is no refusal that we know."""
    rejected = text.startswith(TOOL_ERROR)
    text = text.removeprefix(TOOL_ERROR)
    for start, part, by, reason in _REFUSALS:
        if not reason and not old_clients:
            continue
        # A rejected input is quoted back, as by an Edit that found no match, and may say anything.
        if _starts_with(text, start) and part in text and (start or not rejected):
            return by, reason
    return None


def _starts_with(text: str, start: str) -> bool:
    if "*" not in start:
        return text.startswith(start)
    word = text[start.index("*") :].partition(" ")[0]
    return word.isidentifier() and text.startswith(start.replace("*", word))
