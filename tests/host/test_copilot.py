"""The guard in a real Copilot CLI, which loads the project's Claude Code settings by itself."""

import json

import pytest

from support import copilot

pytestmark = pytest.mark.host


def step(tool, /, **given):
    return {"name": tool, "input": given}


def bash(command):
    return step("bash", command=command, description="step")


def texts(seen):
    return [result["text"] for result in seen["tool_results"]]


def test_its_tools_are_judged_and_the_model_reads_the_briefing_and_each_reason(site):
    project, closed = site.project, str(site.home / "site/private")
    refused = [
        step("view", path=f"{project}/.env"),
        step("create", path=f"{project}/vendor/new", file_text="a"),
        step("create", path=f"{project}/.mcp.json", file_text="{}"),
        step("grep", pattern="=", paths=[closed], output_mode="content"),
        step("glob", pattern="*", paths=closed),
        bash("cat .env"),
    ]
    passed = [
        step("create", path=f"{project}/new.txt", file_text="old"),
        step("edit", path=f"{project}/new.txt", old_str="old", new_str="fresh"),
        step("view", path=f"{project}/new.txt"),
    ]
    seen = copilot.run(project, [*refused, *passed], site.home)
    for text in texts(seen)[: len(refused)]:
        assert "hedgerow refused this call" in text
        assert "Instead:" in text
    assert "fresh" in texts(seen)[-1]
    assert not (project / "vendor/new").exists()
    assert "hedgerow briefing" in json.dumps(seen["requests"][0])
    assert site.run("ledger", "verify").returncode == 0


def test_a_patch_is_judged_by_the_files_that_it_names(site):
    def add(path):
        return step(
            "apply_patch", input=f"*** Begin Patch\n*** Add File: {path}\n+a\n*** End Patch"
        )

    seen = copilot.run(site.project, [add("vendor/new"), add("new")], site.home, model="gpt-5.5")
    assert "vendor/new, which is read-only" in texts(seen)[0]
    assert not (site.project / "vendor/new").exists()
    assert (site.project / "new").exists()


def test_a_subagent_is_guarded_and_its_end_is_not_a_run(site):
    task = step("task", description="d", prompt="MARK go", agent_type="general-purpose", name="a")
    seen = copilot.run(site.project, [task], site.home, subagents={"MARK": [bash("cat .env")]})
    assert "hedgerow refused this call" in texts(seen)[1]
    verdicts = [entry for entry in site.entries() if entry["kind"] == "verdict"]
    assert len({entry["session"] for entry in verdicts if not entry["subagent"]}) == 1


def test_a_broken_guard_refuses_and_says_so(site):
    site.wrapper.write_text(site.wrapper.read_text().replace("\npython=", "\npython=/gone"))
    seen = copilot.run(site.project, [bash("touch made")], site.home)
    assert "hedgerow doctor" in texts(seen)[0]
    assert not (site.project / "made").exists()
