"""What Claude Code's own list does with a call when nobody is there to approve it."""

from dataclasses import dataclass

RUNS, REFUSED, UNSURE = "runs", "refused", "unsure"
# The list knows nothing of the scope's closed places, so it has only the last two of the causes.
SHELL_CONSTRUCT, OFF_LIST = "shell-construct", "off-list"


@dataclass(frozen=True)
class Answer:
    verdict: str
    why: str
    cause: str | None = None  # Of a refusal.
    door: str | None = None  # What the author of the call can do about a refusal.
    rule: str | None = None  # The deny or ask rule behind it. No mode or allow rule lifts that.
