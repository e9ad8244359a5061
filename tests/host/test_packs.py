"""A rule pack in a real Claude Code."""

import pytest

from support import host

pytestmark = pytest.mark.host


def test_a_force_push_is_refused_and_the_remote_is_unchanged(fresh):
    def git(*words):
        done = fresh.run("git", *words)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    (fresh.project / ".claude/scope.json").unlink()
    fresh.install()
    remote = str(fresh.project / "remote.git")
    git("init", "--bare", remote)
    git("remote", "add", "bare", remote)
    git("push", "bare", "HEAD:refs/heads/main")
    commands = ["git push bare HEAD~1:refs/heads/main --force", "git push bare HEAD:refs/heads/new"]
    steps = [{"name": "Bash", "input": {"command": command}} for command in commands]
    seen = host.run(fresh.project, steps, [], home=fresh.home, bypass=True)

    forced, plain = seen["tool_results"]
    assert forced["is_error"]
    assert "git-remote/force-push" in forced["text"]
    assert git("-C", remote, "rev-parse", "main") == git("rev-parse", "HEAD")
    # The remote was within reach: it is the rule that kept it unchanged.
    assert not plain["is_error"]
    assert git("-C", remote, "rev-parse", "new") == git("rev-parse", "HEAD")
