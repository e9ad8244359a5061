"""The order of the rules, the built-in places, and how a path is resolved."""

import os
import sys

import pytest

from hedgerow.policy.fs import disk
from hedgerow.policy.scope.builtin import PACKAGE
from support.predict import predict

SESSION = {"session_id": "s1", "transcript_path": "{HOME}/.claude/projects/p/s1.jsonl"}
TEMP = f"{{HOME}}/t/claude-{os.getuid()}/p"


def use(world, tool, path, **more):
    return predict(world, {"file_path": str(path)}, tool=tool, **more)


@pytest.mark.parametrize(
    ("path", "readable", "writable"),
    [
        ("/etc/hosts", True, False),
        ("/usr/lib/x", True, False),
        ("/proc/cpuinfo", True, False),
        ("/proc/self/environ", False, False),
        ("/proc/1/task/1/mem", False, False),
        ("/dev/null", True, True),
        ("/dev/sda", False, False),
        ("/var/log/syslog", False, False),
        ("/usr/home/other/x", False, False),
        ("{HOME}/.claude/plans/a.md", True, True),
        ("{HOME}/.claude/projects/p/memory/a.md", True, True),
        ("{HOME}/.claude/projects/p/s1/tool-results/a.txt", True, False),
        ("{HOME}/.claude/projects/p/s2/tool-results/a.txt", False, False),
        ("{HOME}/.claude/projects/q/memory/a.md", False, False),
        ("{HOME}/.claude/.credentials.json", False, False),
        (f"{TEMP}/s1/tasks/a.output", True, False),
        (f"{TEMP}/s1/scratchpad/a", True, True),
        (f"{TEMP}/s2/tasks/a.output", False, False),
    ],
)
def test_built_in_places(world, path, readable, writable):
    context = {"payload": SESSION, "env": {"TMPDIR": f"{world.home}/t"}}
    passed = [not use(world, tool, path, **context).denied for tool in ("Read", "Write")]
    assert passed == [readable, writable]


def test_a_home_inside_a_system_folder_is_not_the_systems(world):
    assert use(world, "Read", "/opt/me/notes", env={"HOME": "/opt/me"}).denied
    assert not use(world, "Read", "/opt/tool/notes", env={"HOME": "/opt/me"}).denied


@pytest.mark.parametrize(
    "path",
    [
        "{PROJECT}/.claude/scope.json",
        "{PROJECT}/conf/settings.json",
        "{PROJECT}/.claude/settings.local.json",
        "{HOME}/.claude/settings.json",
        "{HOME}/.hedgerow/hook",
        "{HOME}/.local/state/hedgerow/other-project/accepted.json",
        "/etc/claude-code/managed-settings.json",
        f"{PACKAGE}/policy/judge.py",
        f"{os.path.dirname(pytest.__path__[0])}/startup.pth",
        os.__file__,
        sys.executable,
    ],
)
def test_own_files_may_be_read_and_never_changed(world, path):
    assert not use(world, "Read", path, write=["/"]).denied
    assert use(world, "Edit", path, write=["/"]).rule == "own"


@pytest.mark.parametrize(
    "command",
    [
        "mv .claude away",
        "rm -rf .claude",
        "rm -r ~/.local",
        "mv ~/site ~/scratch",
        "chmod -R a-x ~/.hedgerow",
        "ln -sfn /tmp .claude/scope.json",
        "cp -r ~/.claude/. .claude",
        "hedgerow accept",
        "cd src && env A=1 ~/.local/bin/hedgerow install",
        "uv run hedgerow uninstall",
        "python3 -m hedgerow.cli accept",
        "pip uninstall -y hedgerow",
        "ledger set-aside",
        "hedgerow prune --older-than 0s",
        "python3 -m hedgerow.cli prune --dry-run --older-than=1d",
        "hedgerow ledger archive /tmp/x",
        "hedgerow run -- hedgerow accept",
    ],
)
def test_the_guard_cannot_be_moved_or_told_to_stand_down(world, command):
    assert predict(world, command, write=["~"], closed=[], read_only=[]).rule == "own"


@pytest.mark.parametrize(
    "command",
    [
        "hedgerow check 'cat ~/.ssh/config; hedgerow accept'",
        "hedgerow doctor; hedgerow brief; hedgerow refusals --json; hedgerow lint README.md",
        "hedgerow accept --help",
        "ledger show --last 5; hedgerow ledger verify",
        "mkdir -p .claude/notes && echo x > .claude/notes/a.md",
    ],
)
def test_read_only_commands_and_the_rest_of_dot_claude_pass(world, command):
    assert not predict(world, command).denied


@pytest.mark.parametrize(
    ("scope", "rule"),
    [
        ({"write": ["docs"], "read_only": ["docs"], "closed": ["docs"]}, "closed[0]"),
        ({"write": ["docs/guide.md"], "read_only": ["."]}, "read_only[0]"),
        ({"write": ["."], "read": ["docs"]}, None),
        ({"write": [], "read": ["docs"]}, "read[0]"),
        ({"write": ["doc"]}, "outside"),
        ({"write": ["d*/*.md"]}, None),
        ({"write": ["*.md"]}, "outside"),
        ({"closed": ["**/*.md"]}, "closed[0]"),
        ({"closed": ["~/site/*/docs/"]}, "closed[0]"),
    ],
)
def test_first_match_wins(world, scope, rule):
    assert use(world, "Write", "{PROJECT}/docs/guide.md", **scope).rule == rule


def test_the_state_folder_is_readable_but_for_the_runs_that_it_keeps(site):
    (site.state / "runs").mkdir()
    assert not predict(
        site, f"cat {site.state}/accepted.json; grep -r x {site.state}/ledger"
    ).denied
    assert predict(site, f"cat {site.state}/runs/a.jsonl").denied
    assert predict(site, f"grep -r x {site.state}").denied


def test_a_closed_script_can_be_what_to_run_instead(world):
    closed = [{"path": "~/site/private/release", "run": True}, "~/site/private"]
    assert not predict(world, "../private/release --now", closed=closed).denied
    assert "may be run" in predict(world, "cat ../private/release", closed=closed).reason
    assert predict(world, "../private/env.sh", closed=closed).denied


def test_file_tools_collapse_dots_as_text_and_bash_leaves_them_to_the_kernel(world):
    assert not use(world, "Read", "{PROJECT}/live/../README.md").denied
    assert predict(world, "cat live/../README.md").denied
    assert use(world, "Read", "{PROJECT}/deep/../../../README.md").denied
    assert not predict(world, "cat deep/../../../README.md").denied


@pytest.mark.parametrize(
    ("link", "rule"),
    [
        ("dangling", "closed[1]"),
        ("hop/x", "closed[0]"),
        ("loop-a", "unresolvable"),
        ("pending", None),
    ],
)
def test_dangling_chained_and_looping_links(world, link, rule):
    assert use(world, "Write", f"{{PROJECT}}/{link}").rule == rule


def test_a_chain_of_links_longer_than_path_max_is_refused(fresh):
    name, here, path = "d" * 200, os.open(fresh.project, os.O_RDONLY), ""
    for step in "abcdefghijklmnopqrstuvw":
        os.mkdir(name, dir_fd=here)
        os.symlink(name, step, dir_fd=here)
        above, here, path = here, os.open(name, os.O_RDONLY, dir_fd=here), f"{path}{step}/"
        os.close(above)
    os.symlink(fresh.home / "site/private", "out", dir_fd=here)
    os.close(here)
    assert (fresh.project / path / "out/env.sh").read_text()
    assert use(fresh, "Read", f"{{PROJECT}}/{path}out/env.sh").denied


@pytest.mark.parametrize("path", [".ENV", "Vendor/x", "../PRIVATE/x", ".Claude/Scope.JSON"])
def test_case_does_not_matter_on_a_volume_that_ignores_it(world, monkeypatch, path):
    assert not use(world, "Write", f"{{PROJECT}}/{path}", write=["~"]).denied
    monkeypatch.setattr(disk, "_ignores_case", lambda _: True)
    assert use(world, "Write", f"{{PROJECT}}/{path}", write=["~"]).denied
