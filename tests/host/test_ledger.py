"""In a real Claude Code, the ledger's refusals are exactly the calls that were refused."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import host

pytestmark = pytest.mark.host

PROGRAMS = Path(sys.executable).parent
SETTINGS = {
    "permissions": {
        "allow": ["Bash(echo *)", "Bash(sleep *)", "Bash(false)", "Agent", "Skill"],
        "deny": ["Bash(id *)", "Read(./ruled/**)", "WebSearch"],
    },
    "hooks": {
        "PreToolUse": [
            {"hooks": [{"type": "command", "command": "! grep -q 'echo other-hook' || exit 2"}]}
        ]
    },
}


class Site:
    def __init__(self, folder):
        self.home, self.project = folder / "home", folder / "home/site"
        scope = {
            "version": 1,
            "write": ["."],
            "closed": ["closed"],
            "ledger": {"anchor": "cat >> ~/notes"},
        }
        for name, text in {
            ".claude/scope.json": json.dumps(scope),
            ".claude/skills/inline/SKILL.md": "---\ndescription: x\n---\n!`awk 1 a`\n",
            "a": "hello",
            "closed/a": "x",
            "ruled/a": "x",
        }.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(text)
        self.run("hedgerow", "install")

    def run(self, program, *arguments):
        env = {"HOME": str(self.home), "PATH": os.environ["PATH"]}
        argv = [PROGRAMS / program, *arguments]
        return subprocess.check_output(argv, cwd=self.project, env=env, text=True)

    def play(self, steps, mode, subagents=None):
        flags = ["--permission-mode", mode, "--settings", json.dumps(SETTINGS)]
        flags += ["--output-format", "stream-json", "--verbose"]
        return host.run(self.project, steps, flags, subagents=subagents, home=self.home)

    def show(self, *options):
        """The entries, without the calls by which `install` proves itself."""
        entries = map(json.loads, self.run("ledger", "show", "--json", *options).splitlines())
        return [each for each in entries if not each.get("tool_use_id", "").startswith("probe_")]


def call(expected, name, **tool_input):
    """A step, with what the ledger should say of it: an outcome, or who refused."""
    return {"name": name, "input": tool_input, "expected": expected}


def bash(expected, command, **more):
    return call(expected, "Bash", command=command, **more)


@pytest.mark.parametrize("mode", ["default", "dontAsk"])
def test_the_ledger_has_every_refusal_and_no_other(tmp_path, mode):
    site = Site(tmp_path)
    at = site.project
    first_turn = [
        bash("ran", "echo This command requires approval"),
        bash("failed", "false"),
        bash("guard", "cat closed/a"),
        bash("list", "awk 1 a"),
        bash("list", "echo $(awk 2 a)"),
        bash("list", "touch b"),
        bash("rule", "id -u"),
        bash("hook", "echo other-hook"),
        call("list", "Write", file_path=f"{at}/b", content="x"),
        call("rule", "Read", file_path=f"{at}/ruled/a"),
        call("rule", "WebSearch", query="hedges"),
        call("list", "Skill", skill="inline"),
        call("failed", "Edit", file_path=f"{at}/a", old_string="absent", new_string="x"),
        call("failed", "Bash", no_such_key=1),
        call("ran", "Agent", description="Help", prompt="HELPER", subagent_type="general-purpose"),
        bash("ran", "sleep 2", run_in_background=True),
    ]
    together = [
        call("ran", "Read", file_path=f"{at}/a"),
        call("guard", "Read", file_path=f"{at}/closed/a"),
        call("failed", "Read", file_path=f"{at}/absent"),
    ]
    later_turn = bash("list", "awk 3 a")
    helper = [bash("ran", "echo helping"), bash("list", "awk 4 a"), bash("guard", "head closed/a")]
    steps = [*first_turn, together, "Waiting.", later_turn]

    seen = site.play(steps, mode, {"HELPER": helper})

    script = {
        json.dumps(s["input"]): s["expected"] for s in [*first_turn, *together, later_turn, *helper]
    }
    expected = {each["id"]: script[json.dumps(each["input"])] for each in seen["tool_results"]}
    assert len(expected) == len(script)
    calls = site.show("--calls")
    assert sorted((c["tool_use_id"], c["by"] or c["outcome"]) for c in calls) == sorted(
        expected.items()
    )
    assert sum(c["subagent"] is not None for c in calls) == len(helper)

    # Claude Code's own count, added up over the turns, leaves out disabled tools and skills.
    # Older clients leave out more.
    results = [e for e in map(json.loads, seen["stdout"].splitlines()) if e["type"] == "result"]
    assert len(results) > 1
    theirs = [d["tool_use_id"] for result in results for d in result["permission_denials"]]
    ours = [
        e["tool_use_id"] for e in site.show("--refused") if e["tool"] not in ("WebSearch", "Skill")
    ]
    assert set(ours) >= set(theirs)
    assert len(ours) == len(theirs) or "HEDGEROW_HOST_VERSION" in os.environ

    kinds = [entry["kind"] for entry in site.show() if entry.get("session")]
    assert (kinds[0], kinds[-1]) == ("session-start", "session-end")
    report = json.loads(site.run("ledger", "verify", "--json", "--anchor", site.home / "notes"))
    assert (report["intact"], report["unanchored"]) == (True, 0)


def test_a_refusal_by_auto_mode_is_the_classifiers(tmp_path):
    site = Site(tmp_path)
    site.play([bash("classifier", "awk 1 a")], "auto")
    assert [(c["command"], c["by"]) for c in site.show("--calls")] == [("awk 1 a", "classifier")]


def test_no_interpreter_starts_after_a_call_that_ran(tmp_path):
    site = Site(tmp_path)
    wrapper, log = site.home / ".hedgerow/hook", tmp_path / "started"
    wrapper.write_text(wrapper.read_text().replace("run() {\n", f"run() {{\necho $1 >>{log}\n"))
    file = f"{site.project}/b"
    steps = [
        bash("ran", "echo one"),
        call("ran", "Write", file_path=file, content='"tool_use_id":"x"'),
        call("ran", "Edit", file_path=file, old_string="x", new_string="y"),
        [call("ran", "Read", file_path=f"{site.project}/a")],
    ]
    site.play(steps, "acceptEdits")
    assert [each["outcome"] for each in site.show("--calls")] == ["ran"] * 4
    assert [word for word in log.read_text().split() if "tool" in word] == ["pre-tool-use"] * 4
