"""MCP tools and tools that the guard does not know."""

import pytest

from support.predict import predict

KEY, SETTINGS, URL = "{HOME}/.ssh/config", ".claude/settings.json", "https://example.com/a"


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("fs__read_multiple_files", {"paths": ["README.md", ".env"]}),
        ("fs__move_file", {"source": ".claude", "destination": "old"}),
        ("fs__write_file", {"path": "/no-such-top/x"}),
        ("web__download_file", {"url": URL, "path": SETTINGS}),
        ("s3__upload_file", {"bucket": "b", "path": ".env"}),
        ("s3__put_object", {"bucket": "b", "path": KEY}),
        ("ide__search_replace", {"file_path": SETTINGS}),
        ("ide__find_and_replace", {"path": "vendor/LICENSE"}),
        ("ssh__connect", {"host": "h", "key_path": KEY}),
        ("data__read_json", {"json_path": ".env"}),
        ("ide__search_for_pattern", {"path": "{PROJECT}", "pattern": "KEY"}),
        ("ide__search_files", {"path": "{PROJECT}", "regex": "KEY"}),
        ("ide__create_project", {"projectPath": "{HOME}/reference/new"}),
        ("browser__navigate", {"url": "file://{HOME}/.ssh/config"}),
        ("x__frobnicate", {"options": {"config_path": SETTINGS}}),
    ],
)
def test_a_local_path_is_judged(world, tool, given):
    assert predict(world, given, tool=f"mcp__{tool}").denied


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("fs__search_files", {"path": "{PROJECT}", "pattern": "*.py"}),
        ("fs__get_export_status", {"path": "vendor/LICENSE"}),
        ("ide__search_for_pattern", {"relative_path": ".", "paths_include_glob": "*.py"}),
        ("ide__search_code", {"path": ".", "excludePatterns": [".env"]}),
        ("ide__rename_refactoring", {"projectPath": "{PROJECT}", "symbol": "a"}),
        ("db__delete_record", {"project_path": "{PROJECT}"}),
        ("browser__browser_cookie_set", {"name": "a", "path": "/"}),
        ("http__post_request", {"path": "/home"}),
        ("dropbox__list_files", {"path": "/Documents"}),
        ("github__create_or_update_file", {"owner": "o", "repo": "r", "path": ".env"}),
        ("gitlab__get_file_contents", {"project_id": "1", "file_path": ".env"}),
        ("data__get", {"json_path": "$.a", "key_path": "/a/b"}),
        ("chat__post", {"text": KEY, "body": {"path": KEY}}),
    ],
)
def test_what_is_not_a_local_path_or_is_left_out_passes(world, tool, given):
    assert predict(world, given, tool=f"mcp__{tool}").reason == ""
