"""Files that a client runs next time, and the client's own folders."""

import json
import os

import pytest

from support.predict import predict

ATTENDED = {"CLAUDE_CODE_SESSION_ATTENDED": "1"}
FILES = [
    ".mcp.json",
    ".claude/skills/a/SKILL.md",
    ".claude/agents/a.md",
    ".claude/commands/a.md",
    ".claude/hooks/a.sh",
    ".github/hooks/a.json",
    ".github/copilot/settings.local.json",
    ".cursor/hooks.json",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".opencode/plugins/a.js",
    "opencode.json",
]


def write(world, path, **more):
    return predict(world, {"file_path": path}, tool="Write", **more)


@pytest.mark.parametrize("path", FILES)
def test_it_is_read_only_unless_a_person_is_there_or_write_names_it(world, path):
    assert write(world, path).rule == "autorun"
    assert write(world, path, env=ATTENDED | {"HEDGEROW_RUN": "1"}).denied
    assert not write(world, path, env=ATTENDED).denied
    assert not write(world, path, write=[".", path]).denied
    assert write(world, path, mode="observe").answer == "observe"
    assert not predict(world, f"cat {path}").denied


@pytest.mark.parametrize(
    "command",
    [
        "mkdir -p .github/workflows .claude/notes && touch .github/workflows/ci.yml",
        "rm -rf .github .cursor",
        "touch docs/.mcp.json .cursor/rules.md CLAUDE.md",
    ],
)
def test_its_neighbours_stay_open(world, command):
    assert predict(world, command).reason == ""


@pytest.mark.parametrize(
    "command",
    [
        "cp -r docs .claude/skills",
        "ln -s /tmp/x .codex",
        "mkdir -p /tmp/t/hooks && touch /tmp/t/hooks/a && cp -r /tmp/t .github",
        "mkdir -p /tmp/t/hooks && touch /tmp/t/hooks/a && mv /tmp/t .github",
    ],
)
def test_it_cannot_be_planted_in_another_way(world, command):
    assert predict(world, command).denied


def test_naming_one_skill_opens_only_that_one(world):
    scope = {"write": [".", ".claude/skills/a"]}
    assert not write(world, ".claude/skills/a/SKILL.md", **scope).denied
    assert write(world, ".claude/skills/b/SKILL.md", **scope).denied


def test_a_linked_skill_is_covered_where_it_lies(fresh):
    (fresh.project / ".claude/skills").mkdir()
    (fresh.project / ".claude/skills/a").symlink_to("../../docs")
    (fresh.project / ".claude/skills/b").symlink_to(fresh.home / "elsewhere")
    assert write(fresh, "docs/SKILL.md").rule == "autorun"
    assert predict(fresh, "cat ~/elsewhere/todo.txt").rule == "outside"


@pytest.mark.parametrize("path", ["~/.claude/skills/a", "~/.claude.json", "~/.codex/.env"])
def test_the_users_own_are_covered_but_not_made_readable(world, path):
    assert write(world, path, write=["~"], closed=[]).rule == "autorun"
    assert predict(world, f"cat {path}", closed=[]).rule == "outside"


def test_the_clients_folders_are_open(fresh):
    scope = {"write": ["."]}
    assert not write(fresh, "~/.claude/agent-memory/reviewer/MEMORY.md").denied
    skill = f"/tmp/claude-{os.getuid()}/bundled-skills/a/SKILL.md"
    assert not predict(fresh, f"cat {skill}", **scope).denied
    assert write(fresh, skill, **scope).denied


@pytest.mark.parametrize(
    ("file", "folder", "is_open"),
    [
        ("settings.local.json", "~/memory", True),
        ("settings.local.json", "~", False),
        ("settings.json", "~/memory", False),
    ],
)
def test_a_person_may_move_the_memory_folder(fresh, file, folder, is_open):
    (fresh.project / ".claude" / file).write_text(json.dumps({"autoMemoryDirectory": folder}))
    assert write(fresh, "~/memory/MEMORY.md").denied != is_open


def test_a_report_reads_the_files_that_it_is_given(world):
    assert predict(world, "hedgerow refusals --list web=../private/config.json").denied
    assert not predict(world, "hedgerow refusals --since 2h --list").denied
