"""The model against the answers that Claude Code gave. tests/host keeps those answers honest."""

import pytest
from permissions.asking import BATCHES, ask_model, groups

GROUPS = [group for batch in BATCHES for group in groups(batch)]
# The model differs from the client on these. Each is too rare to be worth a rule.
KNOWN_MISSES = [
    "mkdir hooks && git status",
    "npm  test",
    "{ make e; }",
    "php a\\ ",
    ["Skill", {"skill": "ok"}],
    ["Skill", {"skill": "more"}],
]


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: group["name"])
def test_the_model_gives_the_measured_answers(fresh, group):
    calls = group["runs"] + group["refused"]
    # The scripted model is no classifier, so the client refused all that it left to one.
    refusals = ("refused", "unsure") if group.get("classifier") else ("refused",)
    wanted = [("runs",)] * len(group["runs"]) + [refusals] * len(group["refused"])
    answers = ask_model(fresh, group, calls)
    missed = [c for c, a, w in zip(calls, answers, wanted, strict=True) if a.verdict not in w]
    assert missed == [call for call in calls if call in KNOWN_MISSES]
    for each in answers:
        assert each.why
        assert bool(each.cause and each.instead) == (each.verdict == "refused")
