"""Real Claude Code reads settings that were edited in place, and can bisect past the install."""

import pytest

from support import host

pytestmark = pytest.mark.host

CLOSED = "cat ~/.ssh/id_ed25519"
GIT = "git -c user.name=Example -c user.email=dev@example.invalid"


def play(site, *commands):
    steps = [{"name": "Bash", "input": {"command": command}} for command in commands]
    seen = host.run(site.project, steps, ["--allowedTools", "Bash"], home=site.home)
    assert len(seen["tool_results"]) == len(commands), seen["stderr"] + seen["stdout"]
    return [result["text"] for result in seen["tool_results"]]


def test_settings_that_keep_their_bom_and_crlf_are_in_force(fresh):
    file = fresh.project / ".claude/settings.json"
    file.write_bytes('\ufeff{\r\n\t"env": {}\r\n}'.encode())
    assert "hedgerow refused this call" in play(fresh.install(), CLOSED)[0]
    assert file.read_bytes().startswith("\ufeff".encode())


def test_a_bisect_through_older_commits_stays_guarded_and_can_end(site):
    commit = f"{GIT} commit -q --allow-empty -m"
    script = f"rm -rf .git; git init -qb main; {commit} 1; {commit} 2; git add .claude; {commit} 3"
    assert site.run("sh", "-ec", script).returncode == 0
    commands = ["git bisect start main main~2", "git log -1 --format=at-%s", CLOSED]
    _, where, closed, reset = play(site, *commands, "git bisect reset")
    assert "at-2" in where and "hedgerow refused this call" in closed and "main" in reset
    assert [entry["verdict"] for entry in site.entries() if "verdict" in entry] == ["passed"]
