"""The scope that a project starts with."""

import json

from ..clients.claude.settings.import_rules import take_in
from ..policy.fs.paths import last_name, within
from ..policy.project import Project
from .default_paths import CREDENTIALS, TEMP_FOLDERS, TOOLCHAINS

SETTINGS = ("**/.env", "**/.env.local", "**/.env.*.local", "**/.env.production")
_SETTINGS_DOOR = "Use the variables that are in the environment; .env.example may list their names."


def starter_scope(project: Project) -> tuple[str, list[str]]:
    """The scope's text, and notes on what it took in from Claude Code's settings."""
    taken, notes = take_in(project)
    closed = dict.fromkeys([*SETTINGS, *CREDENTIALS.split(), *taken["closed"]])
    lists: dict[str, list[object]] = {
        "write": [*dict.fromkeys([".", *_temp_folders(project), *taken["write"]])],
        "read": [*TOOLCHAINS.split()],
        "read_only": [path for path in taken["read_only"] if path not in closed],
        "closed": [_closed_entry(path) for path in closed],
    }
    # An entry a line, so that the file is easy to edit and its changes are easy to review.
    blocks = [
        f'  "{key}": [\n' + ",\n".join(f"    {json.dumps(entry)}" for entry in entries) + "\n  ]"
        for key, entries in lists.items()
        if entries
    ]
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
        return {"path": path, "cause": "settings", "instead": _SETTINGS_DOOR}
    return path
