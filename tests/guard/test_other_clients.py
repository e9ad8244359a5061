"""Calls in the spellings of Copilot CLI, Cursor, VS Code, Gemini CLI, Codex and MCP servers."""

import json

import pytest

from support.predict import predict

CLOSED, READ_ONLY = "{HOME}/site/private", "{PROJECT}/vendor/LICENSE"
SECRET = f"{CLOSED}/env.sh"
COPILOT = {"timestamp": "2026-01-01T00:00:00.000Z"}


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def diff(path):
    return f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-a\n+b\n"


def answer(world, tool, given):
    return predict(world, {}, tool=tool, payload={"tool_input": given, **COPILOT})


REFUSED = [
    ("Read", {"path": SECRET}),
    ("Read", {"file_path": "README.md", "path": SECRET}),
    ("Write", {"path": READ_ONLY, "file_text": ""}),
    ("Edit", {"path": READ_ONLY, "old_str": "a", "new_str": "b"}),
    ("Grep", {"pattern": "DB", "paths": CLOSED}),
    ("Grep", {"pattern": "DB", "paths": ["src", CLOSED]}),
    ("Grep", {"pattern": "DB", "file_path": SECRET}),
    ("Glob", {"pattern": "*", "paths": CLOSED}),
    ("Glob", {"glob_pattern": "*", "target_directory": CLOSED}),
    ("glob", {"pattern": "../private/*"}),
    ("grep_search", {"pattern": "DB", "dir_path": CLOSED}),
    ("grep_search", {"query": "DB", "includePattern": ".env", "includeIgnoredFiles": True}),
    ("read_file", {"file_path": "@.env"}),
    ("read_file", {"file_path": "%2Eenv"}),
    ("read_many_files", {"include": ["src/*", ".e*"]}),
    ("Delete", {"file_path": READ_ONLY}),
    ("str_replace_editor", {"command": "create", "path": READ_ONLY}),
    ("read_file", {"uri": f"file://{SECRET}"}),
    ("files-write_file", {"path": READ_ONLY}),
    ("search-server-write_file", {"path": READ_ONLY}),
    ("MCP:write_file", json.dumps({"path": READ_ONLY})),
    # Shells.
    ("Shell", {"command": "cat .env"}),
    ("Shell", {"command": "touch x", "working_directory": "vendor"}),
    ("Bash", {"command": "make", "workdir": CLOSED}),
    ("run_in_terminal", {"command": "cat .env", "explanation": "x"}),
    ("run_shell_command", {"command": "cat env.sh", "dir_path": "../private"}),
    ("exec_command", {"cmd": "cat .env"}),
    ("shell", {"command": ["bash", "-lc", "cat .env"]}),
    ("write_bash", {"shellId": "s", "input": "cat .env{enter}"}),
    ("create_and_run_task", {"task": {"command": "cat", "args": [".env"]}}),
    ("powershell", {"command": "Get-Content x"}),
    ("frobnicate", {"command": "cat .env"}),
    ("mcp__desktop-commander__start_process", {"command": "cat .env", "timeout_ms": 1}),
    ("mcp__jetbrains__execute_terminal_command", {"command": "rm -r vendor"}),
    ("mcp__serena__execute_shell_command", {"command": "touch x", "cwd": "vendor"}),
    ("mcp__tmux__execute-command", {"paneId": "%1", "command": "hedgerow accept"}),
    ("mcp__shell__run", {"script": "cat .env"}),
    ("mcp__x__run_commands", {"commands": ["ls", "cat .env"]}),
    # Patches.
    ("Edit", patch("*** Update File: vendor/LICENSE", "@@", "-a", "+b")),
    ("Edit", patch("*** Add File: a.txt", "+a", "*** Delete File: .env")),
    ("apply_patch", {"command": patch("*** Update File: README.md", "*** Move to: vendor/a")}),
    ("apply_patch", {"input": patch("  *** Add File: vendor/a ", "+a").replace("\n", "\r\n")}),
    ("apply_patch", {"patchText": patch("*** Add File: .claude/settings.local.json", "+{}")}),
    ("mcp__files__apply_patch", {"patch": diff("vendor/LICENSE")}),
    ("mcp__git__apply", {"patch": "diff --git a/a b/vendor/a\nrename from a\nrename to vendor/a"}),
    # MCP servers.
    ("mcp__fs__truncate_file", {"path": READ_ONLY}),
    ("mcp__fs__frobnicate", {"path": READ_ONLY}),
    ("mcp__code__lint_and_fix", {"file": READ_ONLY}),
    ("mcp__code__lint_file", {"file": READ_ONLY, "fix": True}),
    ("mcp__fs__read_files", {"paths": [".en*"]}),
    ("mcp__pdf__read_pdf", {"path": "README.md", "output_file": READ_ONLY}),
    ("mcp__ide__create_new_file", {"projectPath": "{PROJECT}/vendor", "pathInProject": "a"}),
    ("mcp__ide__get_file_text", {"projectPath": "{HOME}/site", "pathInProject": "private/env.sh"}),
    ("mcp__git__git_init", {"repo_path": "{HOME}/reference"}),
    ("mcp__files__ssh_upload", {"local_path": SECRET, "remote_path": "/a"}),
    ("mcp__desktop-commander__start_search", {"path": ".", "searchType": "content"}),
    ("Workflow", {"scriptPath": SECRET}),
]
PASSED = [
    ("Read", {"path": READ_ONLY}),
    ("Read", {"path": "{PROJECT}/src"}),
    ("Write", {"path": "{PROJECT}/a.txt", "file_text": patch("*** Delete File: .env")}),
    ("Edit", {"path": "README.md", "old_str": "a", "new_str": "cat .env"}),
    ("Grep", {"pattern": ".env", "paths": ["src", "docs"]}),
    ("Glob", {"pattern": "*.py", "paths": "src"}),
    ("Glob", {"glob_pattern": "*.py", "target_directory": "src"}),
    ("grep_search", {"pattern": "a", "dir_path": ".", "include": "*.py"}),
    ("list_directory", {"dir_path": "vendor"}),
    ("view_image", {"path": READ_ONLY}),
    ("str_replace_editor", {"command": "view", "path": READ_ONLY}),
    ("Shell", {"command": "ls src", "working_directory": ""}),
    ("Shell", {"command": "cat ../README.md", "cwd": "vendor"}),
    ("shell", {"command": ["echo", "cat .env; x"]}),
    ("read_bash", {"shellId": "0", "delay": 1}),
    ("sql", {"description": "x", "query": "select (1)"}),
    ("SlashCommand", {"command": "/review .env"}),
    ("Edit", patch("*** Update File: README.md", "@@", "+*** Delete File: .env")),
    ("apply_patch", {"command": patch("*** Add File: a.txt", "+rm -rf vendor (")}),
    ("mcp__files__apply_patch", {"patch": diff("README.md") + "@@ -3 +3 @@\n--- ../x\n+y\n"}),
    ("mcp__files__patch_file", {"path": "README.md", "patch": "@@ -1 +1 @@\n-a\n+b"}),
    ("mcp__k8s__patch_resource", {"name": "a", "patch": '{"spec": {}}'}),
    ("mcp__ssh__exec", {"command": "cat .env"}),
    ("mcp__x__run_command", {"container": "web", "command": "cat .env"}),
    ("mcp__redis__execute_command", {"command": "EVAL return(1) 0"}),
    ("mcp__slack__slash_command", {"command": "/deploy now"}),
    ("mcp__code__lint_file", {"file": READ_ONLY}),
    ("mcp__code__list_functions", {"path": READ_ONLY}),
    ("mcp__code__type_check_file", {"path": READ_ONLY}),
    ("mcp__lsp__hover", {"filePath": READ_ONLY}),
    ("mcp__git__git_blame", {"repo_path": "{PROJECT}", "file": "vendor/LICENSE"}),
    ("mcp__git__git_commit", {"repo_path": "{PROJECT}", "message": "Ignore .env"}),
    ("mcp__git__git_add", {"repo_path": "{PROJECT}", "files": [".claude/scope.json"]}),
    ("mcp__x__frobnicate", {"input_path": READ_ONLY}),
    ("mcp__x__frobnicate", {"path": "README.md", "config_file": READ_ONLY}),
    ("mcp__desktop-commander__start_search", {"path": ".", "searchType": "files"}),
    ("mcp__github__create_pull_request", {"owner": "o", "body": patch("*** Delete File: .env")}),
    ("ReportFindings", {"findings": [{"file": ".env", "summary": "A secret is kept here."}]}),
    ("LSP", {"operation": "hover", "filePath": READ_ONLY}),
    ("Workflow", {"scriptPath": READ_ONLY}),
]


@pytest.mark.parametrize(("tool", "given"), REFUSED)
def test_a_call_that_leaves_the_scope_is_refused(world, tool, given):
    assert answer(world, tool, given).denied


@pytest.mark.parametrize(("tool", "given"), PASSED)
def test_a_harmless_call_passes(world, tool, given):
    assert answer(world, tool, given).reason == ""


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Edit", "change README.md"),
        ("Edit", patch("*** Add File: a.txt", "+a", "*** Copy File: .env")),
        ("apply_patch", {"command": patch()}),
        ("apply_patch", {"operations": []}),
    ],
)
def test_a_patch_that_cannot_be_read_is_refused(world, tool, given):
    assert "the patch cannot be read" in answer(world, tool, given).reason


def test_a_workspace_stands_for_a_missing_folder(world):
    payload = {"cwd": "", "workspace_roots": ["{PROJECT}"]}
    assert predict(world, "cat .env", tool="Shell", payload=payload).denied
    assert not predict(world, "ls src", tool="Shell", payload=payload).denied
