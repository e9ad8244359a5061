"""The scope that a project starts with."""

import json

from ..clients.claude.permissions.import_rules import imported_paths
from ..policy.fs.paths import last_name, within
from ..policy.packs.catalog import IN_STARTER
from ..policy.project import Project
from .default_paths import CREDENTIALS, TEMP_FOLDERS, TOOLCHAINS

ENV_FILES = ("**/.env", "**/.env.local", "**/.env.*.local", "**/.env.production")
_INSTEAD_OF_ENV_FILES = (
    "Use the variables that are in the environment; .env.example may list their names."
)


def starter_scope(project: Project) -> tuple[str, list[str]]:
    """Return the scope's text, and notes on what it imported from Claude Code's settings."""
    imported, notes = imported_paths(project)
    closed = dict.fromkeys([*ENV_FILES, *CREDENTIALS, *imported["closed"]])
    lists: dict[str, list[object]] = {
        "write": [*dict.fromkeys([".", *_temp_folders(project), *imported["write"]])],
        "read": [*TOOLCHAINS],
        "read_only": [path for path in imported["read_only"] if path not in closed],
        "closed": [_closed_entry(path) for path in closed],
        "refuse": [{"pack": name} for name in IN_STARTER],
    }
    # An entry a line, so that the file is easy to edit and its changes are easy to review.
    blocks = [
        f'  "{key}": [\n' + ",\n".join(f"    {json.dumps(entry)}" for entry in entries) + "\n  ]"
        for key, entries in lists.items()
        if entries
    ]
    blocks.append('  "attended": {"read_outside": true}')
    return '{\n  "version": 1,\n' + ",\n".join(blocks) + "\n}\n", notes


def _temp_folders(project: Project) -> list[str]:
    temps = list[str](TEMP_FOLDERS)
    own_temp = project.environ.get("TMPDIR", "").rstrip("/")
    if own_temp.startswith("/") and not any(within(own_temp, temp) for temp in temps):
        temps.append(own_temp)
    # Opening a temp folder that holds the project would open all the project's neighbours.
    root = project.disk.real(project.root)
    return [temp for temp in temps if not within(root, project.disk.real(temp))]


def _closed_entry(path: str) -> object:
    if last_name(path).startswith(".env"):
        return {"path": path, "cause": "settings", "instead": _INSTEAD_OF_ENV_FILES}
    return path
