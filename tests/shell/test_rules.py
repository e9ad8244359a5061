"""`refuse` rules, unresolved paths, suggested exclusions, and git discarding the wiring."""

import re
import subprocess
import sys

import pytest

from support.predict import predict

REFUSE = [
    {"command": "git push *", "instead": "Run ./release."},
    {"command": "rm -rf build"},
    {"command": "npm publish:*"},
    {"command": "terraform apply *"},
    {"tool": "WebFetch"},
    {"tool": "mcp__mail"},
]


@pytest.mark.parametrize(
    "command",
    [
        "git push",
        "git status && git  push origin main",
        "git -C src -c a=b push",
        "/usr/bin/git 'push' --force",
        "A=1 timeout 5 env git push",
        "echo $(sudo git push)",
        "bash -c 'eval \"git push\"'",
        "echo origin | xargs git push",
        "echo 'git push' | sh",
        "g=git; $g pu''sh",
        "f() { git push; }; f",
        "git -c alias.up=push up",
        "python3 -c \"import subprocess; subprocess.run(['git', 'push'])\"",
        "rm -rf build",
        "npm publish --tag next",
        "terraform -chdir=src apply",
        "npx terraform@1 apply",
    ],
)
def test_a_rule_matches_each_simple_command_after_unwrapping(world, command):
    assert predict(world, command, refuse=REFUSE).rule.startswith("refuse[")


@pytest.mark.parametrize(
    "command",
    [
        "echo 'git push origin'; echo git push",
        "git commit -m 'git push later' # git push",
        "cat <<E\ngit push\nE",
        "git stash push; git log --grep push; git pushy",
        "f() { git push; }",
        "rm -rf build/old.log",
    ],
)
def test_a_rule_never_matches_text(world, command):
    assert not predict(world, command, refuse=REFUSE).denied


def test_a_rule_says_what_to_do_instead(world):
    assert "Instead: Run ./release." in predict(world, "git push", refuse=REFUSE).reason


@pytest.mark.parametrize(
    ("tool", "denied"), [("WebFetch", True), ("mcp__mail__send", True), ("mcp__mailbox__x", False)]
)
def test_a_rule_for_a_tool(world, tool, denied):
    assert predict(world, {}, tool=tool, refuse=REFUSE).denied == denied


@pytest.mark.parametrize(
    "command", ['cat "$(head -1 README.md)"', 'cd "$(make where)" && rm x', "$(make tool) x"]
)
def test_an_unknown_path_passes_marked_or_is_denied_on_request(world, command):
    found = predict(world, command)
    assert (found.denied, bool(found.unresolved)) == (False, True)
    assert predict(world, command, unresolved="deny").rule == "unresolved"


def test_the_ledger_marks_an_unresolved_call(site):
    site.bash('cat "$(head -1 README.md)"')
    assert site.entries()[-1]["unresolved"] is True


@pytest.mark.parametrize(
    ("command", "denied"),
    [
        ('cat "../private/$(head -1 README.md)"', True),
        ('cat "src/$(head -1 README.md)"', False),
        ('cd "$NOT_SET" && cat .env', True),
        ('cd "$NOT_SET/etc" && touch x', True),
        ('cd "$NOT_SET/app" && make', False),
        ('cat "$SITE/private/env.sh"', True),
    ],
)
def test_what_is_known_of_a_path_is_judged(world, command, denied):
    assert predict(world, command, env={"SITE": f"{world.home}/site"}).denied == denied


@pytest.mark.parametrize(
    "command",
    [
        "grep -rn TODO .",
        "grep -R -- TODO",
        "rg -uu TODO",
        "git grep --no-index TODO",
        "tar czf /tmp/all.tgz .",
        "rsync -a ./ /tmp/copy/",
        "zip -ry /tmp/all.zip .",
    ],
)
def test_the_suggested_exclusion_passes(world, command):
    (suggested,) = re.findall("Leave it out: (.*)", predict(world, command).reason)
    assert suggested.split()[0] == command.split()[0]
    assert predict(world, suggested).reason == ""


def test_the_suggested_glob_for_grep_passes(world):
    reason = predict(world, {"pattern": "x", "glob": "*"}, tool="Grep").reason
    (glob,) = re.findall('with glob "(.*)"', reason)
    assert not predict(world, {"pattern": "x", "glob": glob}, tool="Grep").denied


DISCARDING = [
    "git reset --hard",
    "git stash",
    "git checkout -- .",
    "git restore .",
    "git switch -f x",
]


def test_git_may_not_discard_uncommitted_wiring(site):
    for command in DISCARDING:
        assert "commit it" in predict(site, command).reason, command
    for command in ("git checkout -- src", "git reset HEAD~", "git stash list", "git clean -fd"):
        assert not predict(site, command).denied, command
    subprocess.run(["git", "commit", "-qam", "Guard"], cwd=site.project, env=site.env, check=True)
    for command in DISCARDING:
        assert not predict(site, command).denied, command


def test_git_may_not_clean_away_untracked_wiring(site):
    assert site.run("git", "rm", "-rq", "--cached", ".claude").returncode == 0
    assert site.run("git", "commit", "-qm", "Untrack").returncode == 0
    for command in (
        "git clean -fd",
        "git clean -fd -e .claude/worktrees",
        "git stash -u",
        "git add -A && git stash",
        "git add . && git reset --hard",
    ):
        assert predict(site, command).denied, command
    for command in (
        "git clean -fd -e .claude; git clean -fd -e '*.json'; git stash; git clean -n",
        "git add src && git stash",
        "git add -A && git commit -m x && git reset --hard",
    ):
        assert not predict(site, command).denied, command


def test_a_packages_own_env_file_does_not_pin_node_modules(fresh):
    closed = [{"path": "**/.env", "cause": "settings"}]
    for folder in ("node_modules/a", "packages/web"):
        (fresh.project / folder).mkdir(parents=True)
        (fresh.project / folder / ".env").touch()
    assert not predict(fresh, "rm -rf node_modules", closed=closed).denied
    assert "name the parts" in predict(fresh, "mv packages apps", closed=closed).reason


def test_an_unknown_program_may_be_passed_the_interpreter_that_the_guard_shares(fresh):
    (fresh.project / "python").symlink_to(sys.executable)
    assert not predict(fresh, "pyright --pythonpath python").denied
    assert predict(fresh, "cp README.md python").rule == "own"


def test_powershell_is_refused_as_not_analysed(world):
    assert "not analysed" in predict(world, "ls", tool="PowerShell").reason
