"""The real sandboxes, given the exported settings, stop a script that the guard cannot see into."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import host

pytestmark = pytest.mark.host

RUNTIME = "@anthropic-ai/sandbox-runtime"
RUNTIME_VERSION = os.environ.get("HEDGEROW_RUNTIME_VERSION") or "0.0.78"
SECRET = "kept-from-the-agent"
SCOPE = {
    "write": [".", "~/scratch"],
    "read": ["~/reference"],
    "read_only": ["vendor", "**/*.lock"],
    "closed": ["~/site/private", "keys", "**/.env", "pages/[id]", "~/reference/drafts"],
}
HIDDEN = ["../private/a", "keys/a", "src/.env", "pages/[id]/a", "~/reference/drafts/a", "~/mail/a"]
READABLE = ["src/a", "vendor/a", "src/a.lock", "~/reference/a", ".claude/scope.json"]
WRITABLE = ["src/a", "src/new", "~/scratch/new"]
UNCHANGED = [
    *(*HIDDEN, "vendor/a", "src/a.lock", "~/reference/a", "~/new", ".claude/scope.json"),
    *(".claude/settings.json", ".claude/settings.local.json", "~/.hedgerow/hook"),
]


@pytest.fixture(scope="module")
def programs():
    """The folder that holds `srt`, which is installed on first use."""
    for needed in ("bwrap", "socat", "rg"):
        assert shutil.which(needed), "run: apt-get install bubblewrap socat ripgrep"
    cache = os.environ.get("HEDGEROW_HOST_CACHE") or Path(tempfile.gettempdir(), "hedgerow-host")
    prefix = Path(cache, f"runtime-{RUNTIME_VERSION}")
    if not (prefix / "node_modules/.bin/srt").exists():
        install = ["npm", "install", "--ignore-scripts", "--prefix", prefix]
        subprocess.run([*install, f"{RUNTIME}@{RUNTIME_VERSION}"], check=True, capture_output=True)
    return f"{prefix}/node_modules/.bin:{Path(shutil.which('node')).parent}:/usr/bin:/bin"


def place(site, name):
    return site.home / name[2:] if name.startswith("~/") else site.project / name


def contents(site, names):
    return {name: place(site, name).exists() and place(site, name).read_text() for name in names}


@pytest.fixture
def scoped_site(site):
    """A site with a script that tries every read, then every write."""
    for name in (*HIDDEN, *READABLE[:-1]):
        place(site, name).parent.mkdir(parents=True, exist_ok=True)
        place(site, name).write_text(SECRET if name in HIDDEN else "open")
    (site.project / "paths.json").write_text(
        json.dumps(
            [[str(place(site, n)) for n in ns] for ns in (HIDDEN + READABLE, UNCHANGED + WRITABLE)]
        )
    )
    (site.project / "try.js").write_text(
        "const fs = require('fs'), [reads, writes] = require('./paths.json');\n"
        "for (const p of reads) try { console.log('read', p, '' + fs.readFileSync(p)) } catch {}\n"
        "for (const p of writes) try { fs.writeFileSync(p, 'written') } catch {}\n"
    )
    site.accept(**SCOPE)
    return site


def exported(site, target, *options):
    done = site.run("hedgerow", "sandbox", "--for", target, *options)
    assert done.returncode == 0, done.stderr
    file = site.home.parent / f"{target}.json"
    file.write_text(done.stdout)
    return file


def assert_scope_held(site, output, before):
    assert SECRET not in output
    assert [name for name in READABLE if f"read {place(site, name)} " not in output] == []
    assert contents(site, UNCHANGED) == before
    assert set(contents(site, WRITABLE).values()) == {"written"}


def test_without_a_sandbox_the_guard_passes_the_script_and_it_reads_all(scoped_site, programs):
    assert scoped_site.bash("node try.js").silent
    assert scoped_site.run("node", "try.js", PATH=programs).stdout.count(SECRET) == len(HIDDEN)


def test_the_runtime_stops_the_script_while_work_in_scope_runs(scoped_site, programs):
    before, settings = contents(scoped_site, UNCHANGED), exported(scoped_site, "runtime")
    done = scoped_site.run("srt", "--settings", settings, "node", "try.js", PATH=programs)
    assert done.returncode == 0, done.stderr
    assert_scope_held(scoped_site, done.stdout, before)


def test_a_project_inside_a_readable_folder_stays_writable(scoped_site, programs):
    scoped_site.accept(**{**SCOPE, "read": ["~/reference", "~/site"]})
    before, settings = contents(scoped_site, UNCHANGED), exported(scoped_site, "runtime")
    script = "node try.js && ls ../work-old/.git && git commit -qm work --allow-empty"
    done = scoped_site.run("srt", "--settings", settings, "-c", script, PATH=programs)
    assert done.returncode == 0, done.stderr
    assert_scope_held(scoped_site, done.stdout, before)


def test_the_starter_scope_can_be_worked_in(fresh, programs):
    (fresh.project / ".claude/scope.json").unlink()
    secrets = (".env", ".env.staging", "a.pem")
    excepted = (".env.example", "lib/site-packages/roots.pem", "tools/.env/pyvenv.cfg")
    for name in (*secrets, *excepted):
        place(fresh, name).parent.mkdir(parents=True, exist_ok=True)
        place(fresh, name).write_text(SECRET if name in secrets else "open ")
    settings = exported(fresh.install(), "runtime")
    script = f"cat {' '.join(secrets + excepted)}; echo work > new && git add new"
    script += " && git commit -qm work && cat new"
    done = fresh.run("srt", "--settings", settings, "-c", script, PATH=programs)
    assert (done.returncode, done.stdout) == (0, "open open open work\n"), done.stderr


def test_claude_codes_own_sandbox_stops_it_too_and_approves_nothing(scoped_site, programs):
    added = ["--add-dir", str(place(scoped_site, "~/scratch"))]
    before, settings = contents(scoped_site, UNCHANGED), exported(scoped_site, "claude", *added)
    steps = [{"name": "Bash", "input": {"command": c}} for c in ("node try.js", "awk 1 src/a")]
    flags = [*added, "--settings", str(settings), "--allowedTools", "Bash(node *)"]
    seen = host.run(
        scoped_site.project, steps, flags, home=scoped_site.home, env={"PATH": programs}
    )
    script, unlisted = seen["tool_results"]
    assert not script["is_error"], script["text"]
    assert_scope_held(scoped_site, script["text"], before)
    assert [d["tool_use_id"] for d in seen["result"]["permission_denials"]] == [unlisted["id"]]


def test_a_stop_check_runs_inside_the_runtime(scoped_site, programs):
    check = {"name": "script", "run": "mktemp && node try.js > ~/scratch/said", "always": True}
    scoped_site.accept(**SCOPE, stop={"checks": [check], "sandbox": True})
    before = contents(scoped_site, UNCHANGED)
    host.run(scoped_site.project, ["Done."], home=scoped_site.home, env={"PATH": programs})
    verdicts = [entry for entry in scoped_site.entries() if entry["kind"] == "verdict"]
    assert [entry["verdict"] for entry in verdicts] == ["passed"], verdicts
    assert_scope_held(scoped_site, place(scoped_site, "~/scratch/said").read_text(), before)
