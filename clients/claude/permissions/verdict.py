"""What Claude Code's own list does with a call when nobody is there to approve it."""

from dataclasses import dataclass

from .rule import ListRule

RUNS, REFUSED, UNSURE = "runs", "refused", "unsure"
# The list knows nothing of the scope's closed places, so it has only the last two of the causes.
SHELL_CONSTRUCT, OFF_LIST = "shell-construct", "off-list"


@dataclass(frozen=True)
class Prediction:
    verdict: str
    why: str
    cause: str | None = None  # Of a refusal.
    door: str | None = None  # What the author of the call can do about a refusal.
    rule: str | None = None  # The rule or setting behind a refusal that no approval lifts.


def runs(why: str) -> Prediction:
    return Prediction(RUNS, why)


def off_list(why: str, door: str, *, rule: str | None = None) -> Prediction:
    return Prediction(REFUSED, why, OFF_LIST, door, rule)


def by_form(why: str, door: str) -> Prediction:
    return Prediction(REFUSED, why, SHELL_CONSTRUCT, door)


def by_rule(rule: ListRule, *, asks: bool = False) -> Prediction:
    why = f"the {'ask' if asks else 'deny'} rule {rule} in {rule.source} covers it"
    return Prediction(REFUSED, why, OFF_LIST, "Leave it to a person.", str(rule))
