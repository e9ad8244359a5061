"""Claude Code's permission modes."""

DEFAULT, ACCEPT_EDITS, DONT_ASK, PLAN, BYPASS, AUTO = MODES = (
    *("default", "acceptEdits", "dontAsk", "plan", "bypassPermissions", "auto"),
)
