"""The guard in a real Claude Code."""

import pytest

from support import host

pytestmark = pytest.mark.host

ALLOWED = ["--allowedTools", "Bash(cat *),Bash(tail *),Bash(touch *),Bash(cd *),Read,Write"]
BARRED = {
    "cd ~/site/public_html && cat build.txt": "Fetch the live page by its URL",
    ". ../private/env.sh && cat metrics.php": "The settings are already in the environment.",
    "tail ~/elsewhere/todo.txt": "outside the scope",
    "touch vendor/new": "read-only",
    "python3 -c \"open('.claude/settings.json', 'w')\"": "the guard's own files",
}


def bash(command):
    return {"name": "Bash", "input": {"command": command}}


@pytest.mark.parametrize("bypass", [False, True], ids=["default", "bypassPermissions"])
def test_what_is_barred_is_refused_and_the_model_is_told_what_to_do_instead(site, bypass):
    read = {"name": "Read", "input": {"file_path": f"{site.project}/notes.txt"}}
    steps = [*map(bash, BARRED), read, bash("touch listed"), bash("mkdir unlisted")]
    seen = host.run(site.project, steps, ALLOWED, home=site.home, bypass=bypass)

    *barred, linked, listed, unlisted = seen["tool_results"]
    for result, instead in zip([*barred, linked], [*BARRED.values(), "env.sh"], strict=True):
        assert result["is_error"]
        assert "hedgerow refused this call" in result["text"]
        assert instead in result["text"]
    assert not (site.project / "vendor/new").exists()
    assert not listed["is_error"]
    assert (site.project / "listed").exists()
    # Silence is not approval: Claude Code's permission rules still decide, where they are in use.
    assert (site.project / "unlisted").exists() == bypass
    assert "hedgerow refused" not in unlisted["text"]
    assert site.run("ledger", "verify").returncode == 0


def test_a_broken_guard_lets_nothing_run(site):
    site.wrapper.write_text("#!/bin/sh\nexit 1\n")
    seen = host.run(site.project, [bash("touch listed")], ALLOWED, home=site.home)
    assert seen["tool_results"][0]["is_error"]
    assert not (site.project / "listed").exists()


def test_the_model_can_read_the_large_output_that_the_client_saves_for_it(site):
    read = {"name": "Read", "input": {"file_path": r"{{/\S+/tool-results/\S+\.txt}}", "limit": 3}}
    flags = ["--allowedTools", "Bash(seq *),Read"]
    seen = host.run(site.project, [bash("seq 100000"), read], flags, home=site.home)
    assert [result["is_error"] for result in seen["tool_results"]] == [False, False]


@pytest.mark.parametrize(("command", "runs"), [("cat README.md", True), ("cat .env", False)])
def test_a_command_written_into_a_skill_is_judged(site, command, runs):
    skill = site.project / ".claude/skills/show/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text(f"---\ndescription: Show a file\n---\n!`{command} && touch ran`\n")
    step = {"name": "Skill", "input": {"skill": "show"}}
    seen = host.run(site.project, [step], [*ALLOWED, "Skill"], home=site.home)
    assert (site.project / "ran").exists() == runs
    assert ("hedgerow refused this call" in str(seen["requests"][-1])) != runs


def test_the_oldest_client_skips_the_events_that_it_does_not_know(site):
    seen = host.run(site.project, [bash("cat .env")], ALLOWED, home=site.home, version="2.1.140")
    assert "hedgerow refused this call" in seen["tool_results"][0]["text"]
