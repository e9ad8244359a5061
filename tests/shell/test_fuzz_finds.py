"""What fuzz.py and the command generator have found, cut down to the cause."""

import pytest

from support.predict import predict

LONG = "é" * 200
FINDS = [
    'cd "$NOT_SET"/src && ls',
    f"upload {LONG}/x",
    f"flock x -c 'make {LONG}/test.log'",
    f"upload {'a/' * 2040}",
    "find src -print0 | xargs wc -l",
]


@pytest.mark.parametrize("command", FINDS, ids=lambda command: command[:30])
def test_it_passes_and_hides_nothing(world, command):
    assert predict(world, command).reason == ""
    assert predict(world, f"({command})\ncat .env").rule == "closed[3]"
