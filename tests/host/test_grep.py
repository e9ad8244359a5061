"""The guard judges the grep that a real Claude Code runs."""

import pytest

from support import host

pytestmark = pytest.mark.host

OPENS_IT = [
    "grep -rn KEY sub",
    "grep KEY sub",
    "command grep -rn KEY .",
    "timeout 9 grep -rn KEY .",
    "bash -c 'grep -rn KEY .'",
    "grep -rnz KEY .",
    "grep -rn --no-ignore-files KEY .",
]


def results(world, commands, flags=()):
    (world.project / "sub").mkdir(exist_ok=True)
    for name in (".env", "sub/.env"):
        (world.project / name).write_text("KEY=hidden-value\n")
    (world.project / "open.txt").write_text("KEY=open-value\n")
    steps = [{"name": "Bash", "input": {"command": command}} for command in commands]
    env = {"SHELL": "/bin/bash"}
    seen = host.run(world.project, steps, flags, home=world.home, bypass=True, env=env)
    return [result["text"] for result in seen["tool_results"]]


def test_a_grep_is_refused_just_when_it_would_print_a_closed_file(fresh):
    assert all("hidden-value" in text for text in results(fresh, OPENS_IT))
    fresh.install().accept(closed=["**/.env"])
    harmless, *others = results(fresh, ["grep -rn KEY .", *OPENS_IT])
    assert "open-value" in harmless
    assert "hidden-value" not in harmless
    assert all("hedgerow refused" in text for text in others)


def test_with_the_grep_tool_the_system_grep_is_judged(fresh):
    flags = ["--allowedTools", "Grep"]
    assert "hidden-value" in results(fresh, ["grep -rn KEY ."], flags)[0]
    fresh.install()
    assert "hedgerow refused" in results(fresh, ["grep -rn KEY ."], flags)[0]
