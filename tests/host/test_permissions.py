"""The model of the permission rules against a real Claude Code. "Unsure" counts as a miss.

The client is 2.1.358, or $HEDGEROW_HOST_VERSION, headless on Linux. The calls are model-written:

    fresh   120 everyday commands under three sets of rules and modes
    cases   the guard's own 687 test calls, under two sets of rules
    probes  some 2,900 calls that the model was built from, in every mode

The model has since been adjusted to all three, so they now only catch regressions. Nearly all its
misses are calls left to the classifier, which a scripted model cannot play. Managed rules, the
sandbox's approvals and macOS are not measured. `pytest -m host -s` prints the counts.
"""

import pytest
from permissions.asking import BATCHES, ask_client, ask_model, groups

from support import host
from support.world import temporary_world

pytestmark = pytest.mark.host


@pytest.mark.parametrize("batch", BATCHES)
def test_the_model_agrees_with_the_client_on_95_of_100_calls(batch):
    asked, missed, changed = 0, [], []
    for group in groups(batch):
        calls = group["runs"] + group["refused"]
        with temporary_world() as world:
            expected = ask_model(world, group, calls)
            verdicts = [verdict for verdict, _ in ask_client(world, group, calls)]
        asked += len(calls)
        for call, model, verdict in zip(calls, expected, verdicts, strict=True):
            missed += [call] * (model.verdict != verdict)
            changed += [call] * (call not in group[verdict])
    print(f"{batch}: {asked - len(missed)} of {asked}")
    assert asked >= 100
    assert len(missed) <= asked * 0.05, missed
    assert host.VERSION != "2.1.358" or changed == [], "the stored answers are not the client's"
