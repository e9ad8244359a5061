"""A project that an earlier release guards goes on working after an upgrade, with no new `install`.

The release is taken from git's history, so a shallow clone needs `git fetch --unshallow` first.
"""

import json
import shutil

import pytest

from support import host
from support.packaging import ROOT, copy_of_the_source, new_environment, pip, run
from support.site import Site
from support.world import temporary_world

pytestmark = pytest.mark.host

RELEASE = "1f04e53"
SCOPE = {
    "refuse": [{"command": "git push *", "instead": "Run ./release."}],
    "stop": {"checks": [{"name": "tests", "run": "test ! -e broken"}], "max_blocks": 1},
    "agents": {"web": {}},
}
FLAGS = ["--permission-mode", "default", "--allowedTools", "Bash(touch *)"]


def steps(*commands):
    return [{"name": "Bash", "input": {"command": command}} for command in commands]


def hedgerow_run(site, *commands):
    """The same line before the upgrade and after it, as in a crontab."""
    line = [str(site.programs / "hedgerow"), "run", "--agent", "web", "--max-refusals", "2", "--"]
    return host.run(site.project, steps(*commands), FLAGS, launcher=line, home=site.home)


def hedgerow_json(site, *arguments):
    done = site.run("hedgerow", *arguments, "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def stored_files(site):
    names = [site.wrapper, site.state / "accepted.json", *(site.state / "runs").iterdir()]
    names += [site.project / ".claude/scope.json", site.project / ".claude/settings.json"]
    return {file: file.read_bytes() for file in names}


def includes(new, old):
    """Later releases may add keys. They keep the old ones, with values of the same type."""
    if isinstance(old, dict):
        return all(key in new and includes(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(includes, new, old))
    return type(new) is type(old)


@pytest.fixture(scope="module")
def site():
    with temporary_world() as world:
        site = Site(world.home)
        site.programs = new_environment(site.home / "venv")
        old = site.home / "old"
        old.mkdir()
        run("git", "archive", "--output", site.home / "old.tar", RELEASE, cwd=ROOT)
        run("tar", "xf", site.home / "old.tar", cwd=old)
        pip(site.programs, "install", "--ignore-installed", old)
        site.write_scope(**SCOPE)
        site.install()
        seen = hedgerow_run(site, "touch before", "cat .env")
        assert seen["exit_code"] == 0, seen["stderr"]
        assert site.fire(site.payload("SessionStart", session_id="open"), "SessionStart").code == 0
        site.report = hedgerow_json(site, "refusals")
        site.stored, site.recorded = stored_files(site), site.entries()

        new = copy_of_the_source(site.home / "new")
        assert not list(site.programs.parent.rglob("hedgerow/common"))
        pip(site.programs, "install", "--force-reinstall", new)
        assert list(site.programs.parent.rglob("hedgerow/common"))
        for source in (old, new):
            shutil.rmtree(source)
        site.report_after = hedgerow_json(site, "refusals")
        yield site
        assert {file: file.read_bytes() for file in site.stored} == site.stored


def test_the_old_wrapper_and_entries_apply_the_old_scope(site):
    assert site.bash("cat README.md").silent
    assert "Fetch the live page" in site.bash("ls live/").reason
    assert "Run ./release." in site.bash("git push").reason
    before, after = (
        [entry for entry in entries if entry["kind"] == "call"][-1]
        for entries in (site.recorded, site.entries())
    )
    assert before.keys() - {"agent", "path", "access"} <= after.keys()
    assert "drift" not in after


def test_the_old_scope_gets_no_new_kind_of_refusal(site):
    assert site.bash("dropdb shop; curl https://example.com/; npm publish").silent


def test_the_old_run_line_keeps_its_exit_codes(site):
    seen = hedgerow_run(site, "touch after", "cat .env")
    assert seen["exit_code"] == 0, seen["stderr"]
    assert "2 calls, 1 refusal (guard 1); gate passed (1 check passed)" in seen["stderr"]
    assert hedgerow_run(site, "cat .env", "ls live/", "git push")["exit_code"] == 4
    assert hedgerow_run(site, "touch broken")["exit_code"] == 3
    (site.project / "broken").unlink()


def test_a_plain_session_is_still_guarded_and_recorded(site):
    seen = host.run(site.project, steps("touch plain", "cat .env"), FLAGS, home=site.home)
    assert [result["is_error"] for result in seen["tool_results"]] == [False, True]
    assert "hedgerow refused this call" in seen["tool_results"][1]["text"]
    session = seen["result"]["session_id"]
    kinds = {entry["kind"] for entry in site.entries() if entry.get("session") == session}
    assert kinds >= {"session-start", "call", "outcome", "verdict", "session-end"}


def test_a_session_that_began_before_the_upgrade_is_judged_from_its_baseline(site):
    assert site.fire(site.call("Bash", {"command": "./build"}, session_id="open")).silent
    planted = site.project / "vendor/planted"
    planted.touch()
    stop = site.payload("Stop", session_id="open", stop_hook_active=False)
    answer = site.fire(stop, "Stop")
    planted.unlink()
    assert "vendor/planted" in answer.out


def test_the_old_ledger_goes_on_and_verifies(site):
    assert site.bash("ls").silent
    entries = site.entries()
    assert entries[: len(site.recorded)] == site.recorded
    report = hedgerow_json(site, "ledger", "verify")
    assert (report["intact"], report["entries"]) == (True, len(entries))
    assert report["checkpoints"] >= 1


def test_the_report_reads_the_old_kept_run_and_keeps_its_keys(site):
    assert includes(site.report_after, site.report)
    for report in (site.report, site.report_after):
        assert (report["runs"], report["refusals"]) == (2, 1)  # One session is still open.


def test_doctor_finds_no_error(site):
    report = hedgerow_json(site, "doctor")
    assert report["ok"]
    assert "new-entry" in json.dumps(report)


def test_the_old_wrapper_denies_another_client_in_the_form_that_it_knows(site):
    answer = site.fire(site.call("Read", {"path": ".env"}, timestamp="2026-01-01T00:00:00Z"))
    assert answer.denied
    assert "hedgerow refused this call" in answer.reason
