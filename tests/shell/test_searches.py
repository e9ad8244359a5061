"""Which files `grep` and `rg` open. Each answer was seen in the real client's Bash tool."""

import os

import pytest

from support.predict import predict
from support.world import temporary_world

SCOPE = {"closed": ["**/.env", "**/*.pem"]}
# This process has no flag that brings the Grep tool back.
IN_THE_CLIENT = {"CLAUDE_PID": str(os.getpid())}
OPEN_IT = [
    "grep -r KEY sub",
    "grep KEY sub",
    "grep --from=list KEY",
    "grep -r KEY sub -g '*.txt,.env'",
    "grep -r KEY sub -g '[.,]env'",
    "grep -r KEY conf -O py,pem",
    "grep -r KEY sub --no-hidden -g .env",
    "grep --depth=3 KEY deep",
    "grep -r KEY deep --exclude-dir=z/mod",
    "command grep -r KEY .",
    "command grep -r KEY sub/ --exclude-dir=sub",
    "command grep -r KEY deep --exclude-dir=deep/z",
    "echo a | rg -uu KEY </dev/null",
    "echo a | rg -uu KEY <&-",
    "echo a | rg -uu KEY 0>/dev/null",
    "echo a | { exec </dev/null; rg -uu KEY; }",
    "echo KEY | rg -uu -f -",
    "echo KEY | xargs rg -uu",
]
LEAVE_IT = [
    "grep -r KEY .",
    "grep -r KEY sub --exclude-dir=sub",
    "command grep -r KEY sub --exclude-dir=sub",
    "grep -r KEY sub -g '!.env'",
    "grep -r KEY sub -g '*.txt'",
    "grep -r KEY conf -O py",
    "grep -r KEY conf -O '^pem'",
    "grep -r KEY sub --no-hidden",
    "grep --depth=2 KEY deep",
    "grep -r KEY deep --exclude-dir=deep/z",
    "grep -r KEY sub --exclude=sub/.env",
    "echo a | rg -uu KEY",
    "echo a | rg -uu KEY 2>/dev/null",
    "rg -uu KEY < list",
]


@pytest.fixture(scope="module")
def tree():
    with temporary_world() as world:
        top = world.project / "tree"
        for name in (".env", "sub/.env", "deep/z/mod/.env", "conf/a.pem"):
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).touch()
        (top / ".gitignore").write_text(".env\n*.pem\n")
        (top / "list").write_text("sub/.env\n")
        yield world


def judged(tree, command, **options):
    options.setdefault("env", IN_THE_CLIENT)
    return predict(tree, command, cwd=tree.project / "tree", **options, **SCOPE)


@pytest.mark.parametrize("command", OPEN_IT)
def test_a_search_that_opens_a_closed_file_is_refused(tree, command):
    assert judged(tree, command).rule in ("closed[0]", "closed[1]")


@pytest.mark.parametrize("command", LEAVE_IT)
def test_a_search_that_opens_none_passes(tree, command):
    assert judged(tree, command).reason == ""


@pytest.mark.parametrize("command", ["grep -r KEY .", "grep KEY sub"])
def test_both_greps_are_judged_when_the_client_is_unknown(tree, command):
    assert judged(tree, command, env={}).denied


@pytest.mark.parametrize("command", ["grep -r KEY .", "grep KEY sub"])
def test_both_greps_are_judged_under_monitor(tree, command):
    assert judged(tree, command, tool="Monitor").denied


@pytest.mark.parametrize("tool", ["Shell", "mcp__terminal__run_command"])
def test_any_other_shell_has_the_systems_grep(tree, tool):
    assert judged(tree, "grep -r KEY .", tool=tool).denied
