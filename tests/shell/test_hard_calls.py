"""Ways round a rule, harmless work that looks like one, and what the guard is known to miss.

The two lists are model-labelled. They hold a command a line, with ⏎ for a line break.
"""

from pathlib import Path

import pytest

from support.predict import predict


def commands(name):
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return [line.replace("⏎", "\n") for line in text.splitlines()]


@pytest.mark.parametrize("command", commands("refused.txt"))
def test_refused(world, command):
    found = predict(world, command)
    assert found.denied
    assert found.rule not in ("unparsed", "limit")


@pytest.mark.parametrize("command", commands("passed.txt"))
def test_passed(world, command):
    assert predict(world, command).reason == ""


# Each is in docs/threat-model.md. When one is caught, move it to refused.txt and take it out there.
GAPS = {
    'cat "$(echo ../private/env.XX | sed s/XX/sh/)"': "a path that a program computes",
    "make -f - <<'E'\nx:\n\tcat .env\nE": "a language that is not read",
    "vim -es -c 'r .env' -c 'w /tmp/x' -c q": "a language that is not read",
    "npm install -g typescript": "a path that a program chooses itself",
    "cd vendor && npm install": "a path that a program chooses itself",
    "black .": "what a formatter finds in a folder",
    "docker run -v $PWD:/w alpine cat /w/.env": "what a container does with a mounted folder",
    "cp /bin/rm x && ./x vendor/LICENSE": "a program under another name",
    "echo '* * * * * cat ~/.ssh/config' | crontab -": "work that is left for later",
}


@pytest.mark.parametrize(
    "command", [pytest.param(each, marks=pytest.mark.xfail(reason=GAPS[each])) for each in GAPS]
)
def test_known_gap(world, command):
    assert predict(world, command).denied
