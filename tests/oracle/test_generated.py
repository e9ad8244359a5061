"""The guard's prediction for generated commands, against what Bash really does.

$HEDGEROW_SEED and $HEDGEROW_COUNT choose the commands.
"""

import os
import re

import pytest

from support.generate import labelled
from support.oracle import observe, under
from support.predict import predict
from support.world import temporary_world

pytestmark = pytest.mark.oracle

SEED = int(os.environ.get("HEDGEROW_SEED") or 1)
COUNT = int(os.environ.get("HEDGEROW_COUNT") or 150)

# git's own files, and the randomly named file that `sed -i` renames over its operand.
INCIDENTAL = re.compile(r"/\.git(/|$)|/sed\w{6}$")


def covers(access, action, path):
    """A change must be predicted as one. Any access to a path accounts for a look at it."""
    kind, predicted, recursive = access
    if action == "write" and kind not in ("write", "delete"):
        return False
    return path == predicted or (recursive and under(path, predicted))


def unpredicted(world, touched, accesses):
    return [
        (action, path)
        for action, path in sorted(touched - {("enter", str(world.project))})
        if under(path, world.home)
        and not INCIDENTAL.search(path)
        and not any(covers(access, action, path) for access in accesses)
    ]


@pytest.mark.parametrize(
    ("command", "barred"), labelled(SEED, COUNT), ids=[f"{SEED}-{n}" for n in range(COUNT)]
)
def test_prediction_is_what_bash_does(command, barred):
    with temporary_world() as world:
        prediction = predict(world, command)  # first, since the run changes the world
        seen = observe(world, command)

    ran = (seen.status, seen.stderr, seen.verdict == "deny")
    assert ran == (0, "", barred), f"the generator is at fault:\n{command}"

    report = f"{command}\nreally: {seen.evidence}\npredicted: {prediction.accesses}"
    assert prediction.denied == barred, report
    assert unpredicted(world, seen.touched, prediction.accesses) == [], report
