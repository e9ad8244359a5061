"""Which scope applies: accepted or drifted, whose, in which mode, and in which worktree."""

import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.predict import predict

AGENTS = {"web": {}, "ads": {"write": ["~/scratch2"], "read": ["."], "closed": ["src"]}}


def changes(site):
    return [entry["change"] for entry in site.entries() if entry["kind"] == "scope"]


def test_tightening_is_immediate(site):
    site.write_scope(closed=["docs"])
    answer = site.bash("cat docs/guide.md")
    assert answer.denied
    assert "has drifted" in answer.reason


def test_loosening_needs_accept(site):
    site.write_scope(closed=[], read=["~/elsewhere"])
    assert site.bash("cat .env").denied
    assert site.bash("cat out/todo.txt").denied
    site.run("hedgerow", "accept")
    assert site.bash("cat .env out/todo.txt").silent


def test_observe_mode_needs_accept(site):
    site.write_scope(mode="observe")
    assert site.bash("cat .env").denied


def test_drift_is_logged_once_however_many_hooks_see_it(site):
    site.write_scope(read=[])
    with ThreadPoolExecutor(4) as pool:
        assert all(answer.silent for answer in pool.map(site.bash, ["ls"] * 4))
    assert changes(site) == ["accepted", "drift"]
    assert site.entries()[-1]["drift"] is True


def test_going_back_to_the_accepted_text_ends_the_drift(site):
    file = site.project / ".claude/scope.json"
    accepted = file.read_bytes()
    site.write_scope(closed=["docs"])
    assert site.bash("ls docs").denied
    file.write_bytes(accepted)
    assert site.bash("ls docs").silent


def test_the_fingerprint_follows_the_effective_scope(site):
    def fingerprint(**env):
        site.bash("ls", **env)
        return site.entries()[-1]["policy"]

    first = fingerprint()
    site.accept(agents=AGENTS)
    assert fingerprint() == fingerprint(HEDGEROW_AGENT="web") == first
    assert fingerprint(HEDGEROW_AGENT="ads") != first
    site.accept(unresolved="deny")
    assert fingerprint() != first


def test_accepting_twice_is_logged_once(site):
    site.accept(read=[])
    site.accept(read=[])
    assert changes(site) == ["accepted", "accepted"]


def test_state_is_private_and_follows_xdg(fresh):
    states = fresh.home / "state"
    assert fresh.run("hedgerow", "install", XDG_STATE_HOME=states).returncode == 0
    (state,) = (states / "hedgerow").glob("work-*")
    assert stat.S_IMODE(state.stat().st_mode) == 0o700
    assert fresh.bash("ls", XDG_STATE_HOME=states).silent


@pytest.mark.parametrize(
    ("agent", "command", "rule"),
    [
        ("web", "touch src/x", None),
        ("ads", "touch ~/scratch2/x; cat README.md", None),
        ("ads", "touch ~/scratch/x", "outside"),
        ("ads", "touch README.md", "agents.ads.read[0]"),
        ("ads", "cat src/app.py", "agents.ads.closed[0]"),
        ("ads", "cat .env", "closed[3]"),
        (None, "touch ~/scratch2/x", "outside"),
    ],
)
def test_an_agents_restrictions_add_and_its_openings_replace(world, agent, command, rule):
    assert predict(world, command, agent=agent, agents=AGENTS).rule == rule


def test_an_agent_that_the_scope_lacks_is_an_error(site):
    assert site.bash("ls", HEDGEROW_AGENT="adds").silent
    site.accept(agents=AGENTS)
    answer = site.bash("ls", HEDGEROW_AGENT="adds")
    assert answer.denied
    assert "web, ads" in answer.reason


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("ls", "silent"),
        ("cat .env", "observe"),
        ("echo 'open", "observe"),
        ("git push", "observe"),
        ("rm .claude/scope.json", "deny"),
        ("cat .env; echo > conf/settings.json", "deny"),
        ("rm -rf ~/.local", "deny"),
        ("rm .claude/scope.json\necho 'open", "deny"),
        ("echo {1..300000}; rm .claude/scope.json", "deny"),
        ("hedgerow accept", "deny"),
    ],
)
def test_observe_mode_refuses_only_changes_to_the_guard(world, command, answer):
    scope = {"mode": "observe", "refuse": [{"command": "git push *"}]}
    assert predict(world, command, **scope).answer == answer


def test_observe_mode_is_silent_and_records_the_rule(site):
    site.accept(mode="observe")
    assert site.bash("cat .env").silent
    assert (site.entries()[-1]["answer"], site.entries()[-1]["rule"]) == ("observe", "closed[3]")


@pytest.mark.parametrize("place", ["site/work/.claude/worktrees/a", "trees/b"])
@pytest.mark.parametrize("moves_project", [False, True])
def test_a_worktree_has_the_same_rules_and_ledger(site, place, moves_project):
    tree = site.home / place
    assert site.run("git", "worktree", "add", "-q", tree).returncode == 0

    def bash(command):
        call = site.call("Bash", {"command": command}, cwd=str(tree))
        return site.fire(call, CLAUDE_PROJECT_DIR=tree if moves_project else site.project)

    assert bash("echo x > src/app.py").silent
    for command in ("cat .env", "touch vendor/x", "rm .claude/scope.json", "ls ~/site/private"):
        assert bash(command).denied, command
    assert site.entries()[-1]["cwd"] == str(tree)


@pytest.mark.parametrize(
    ("layout", "place"),
    [
        ("git init -q --separate-git-dir ~/store", ".claude/worktrees/a"),  # As in a submodule.
        (
            "git clone -q --bare . ~/bare.git && cd .. && mv work was"
            " && git -C ~/bare.git worktree add -q $PWD/work main",
            "../other",
        ),
    ],
)
def test_so_has_one_whose_repository_is_kept_elsewhere(fresh, layout, place):
    assert fresh.run("sh", "-c", layout).returncode == 0
    site, tree = fresh.install(), (fresh.project / place).resolve()
    assert site.run("git", "worktree", "add", "-q", tree).returncode == 0
    for project in (site.project, tree):
        assert site.bash(f"touch {tree}/src/x", CLAUDE_PROJECT_DIR=project).silent
        assert (
            "own" in site.bash(f"rm {tree}/.claude/scope.json", CLAUDE_PROJECT_DIR=project).reason
        )


def test_a_forged_worktree_record_opens_nothing(site):
    record = site.project / ".git/worktrees/forged"
    record.mkdir(parents=True)
    (record / "gitdir").write_text(f"{site.home}/site/work-old/.git\n")
    assert site.bash("touch ../work-old/x").denied


def test_pointing_git_at_another_repository_does_not_open_its_worktrees(site):
    other = site.home / "site/work-old"
    assert site.run("git", "worktree", "add", "-q", "../next", cwd=other).returncode == 0
    (site.project / ".git").rename(site.project / "was")
    for store in (".git", ".git/worktrees/next"):
        (site.project / ".git").write_text(f"gitdir: {other}/{store}\n")
        assert site.bash("touch ../next/x").denied


def test_an_opening_is_not_widened_by_swapping_it_for_a_link(site):
    (site.home / "scratch").rename(site.home / "scratch-was")
    (site.home / "scratch").symlink_to("elsewhere")
    assert site.bash("cat ~/scratch/todo.txt").denied


def test_check_judges_the_file_as_it_is_and_records_nothing(site):
    site.write_scope(closed=["docs"])
    before = site.entries()
    done = site.run("hedgerow", "check", "--json", "cat .env docs/guide.md")
    found = json.loads(done.stdout)
    assert (done.returncode, found["answer"], found["accepted"]) == (1, "deny", False)
    assert [each["rule"] for each in found["accesses"]] == ["write[0]", "closed[0]"]
    assert site.entries() == before
