"""The settings files that Claude Code reads for a project, and whether it trusts the folder."""

import glob
import json
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ....common import strict_json
from ....common.errors import InputError
from ....common.json_types import is_object
from ....common.text import decode
from ....policy.fs.disk import repository
from ....policy.fs.paths import join, parent
from ....policy.project import LOCAL_SETTINGS_FILE, SETTINGS_FILE, Project
from ....policy.scope.builtin import MANAGED_SETTINGS, client_folder
from ..argv import parse_flags
from .validity import wrong_key

USER, PROJECT, LOCAL, FLAG, MANAGED = "user", "project", "local", "flag", "managed"
MAX_SETTINGS = 16 << 20


@dataclass(frozen=True)
class Source:
    level: str
    file: str  # "--settings" for JSON given on the command line.
    base: str  # Where a path rule that starts with one slash starts.
    exists: bool = False
    data: dict[str, Any] = field(default_factory=dict[str, Any])
    problem: str | None = None  # Why Claude Code passes over the whole file. `data` is then empty.


def settings_sources(
    project: Project, claude_args: Sequence[str] = (), *, folder: str | None = None
) -> list[Source]:
    """Return every source that is consulted, missing ones too, from weakest to strongest.

    `folder` is where `claude` is started, if that is not the project's root.
    """
    flags, folder = parse_flags(claude_args), folder or start_folder(project)
    chosen = "" if flags.has("--restricted") else flags.value("--setting-sources")
    levels = (USER, PROJECT, LOCAL) if chosen is None else [n.strip() for n in chosen.split(",")]
    config = client_folder(project)
    standard_files = (
        (USER, join(config, "settings.json"), config),
        (PROJECT, join(folder, SETTINGS_FILE), folder),
        (LOCAL, join(folder, LOCAL_SETTINGS_FILE), folder),
    )
    sources = [_read(*each) for each in standard_files if each[0] in levels]
    if given := flags.value("--settings"):
        if given.lstrip().startswith("{"):
            sources.append(_parsed(FLAG, "--settings", folder, given))
        else:
            file = os.path.normpath(join(folder, given))
            sources.append(_read(FLAG, file, parent(file)))
    return [*sources, *(_read(MANAGED, file, folder) for file in _managed_files())]


def start_folder(project: Project) -> str:
    """Return the folder whose settings Claude Code reads.

    Under `claude --worktree` a hook's project is a worktree, with settings of its own.
    """
    named = project.disk.real(project.environ.get("CLAUDE_PROJECT_DIR") or project.root)
    return named if named in project.trees() else project.root


def trust_file(project: Project) -> str:
    return join(project.environ.get("CLAUDE_CONFIG_DIR") or project.home, ".claude.json")


def is_trusted(project: Project) -> bool:
    """Whether a person has accepted Claude Code's trust dialog for the project, or above it
    within its repository."""
    try:
        known = json.loads(Path(trust_file(project)).read_bytes())["projects"]
        trusted = {path for path in known if known[path].get("hasTrustDialogAccepted") is True}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False
    top = repository(project.disk, project.root)
    return not trusted.isdisjoint(_upwards(project.root, top or project.root))


def _upwards(folder: str, top: str) -> Iterator[str]:
    yield folder
    while folder != top:
        folder = parent(folder)
        yield folder


def _managed_files() -> list[str]:
    folder = MANAGED_SETTINGS[sys.platform == "darwin"]
    parts = sorted(glob.glob(f"{folder}/managed-settings.d/*.json"))
    return [f"{folder}/managed-settings.json", *parts]


def _read(level: str, file: str, base: str) -> Source:
    if not os.path.exists(file):
        return Source(level, file, base)
    if not os.path.isfile(file) or os.path.getsize(file) > MAX_SETTINGS:
        problem = f"{file} is not a file of at most {MAX_SETTINGS >> 20} MB."
        return Source(level, file, base, True, problem=problem)
    try:
        return _parsed(level, file, base, decode(Path(file).read_bytes(), "replace"))
    except OSError as error:
        return Source(level, file, base, True, problem=f"{file}: {error.strerror}.")


def _parsed(level: str, file: str, base: str, text: str) -> Source:
    try:
        data = json.loads(text) if text.strip() else dict[str, Any]()
    except (ValueError, RecursionError):
        return Source(level, file, base, True, problem=_mistake(text, file))
    problem = wrong_key(data) if is_object(data) else "it must hold a JSON object"
    if problem:
        return Source(level, file, base, True, problem=f"{file}: {problem}.")
    return Source(level, file, base, True, data)


def _mistake(text: str, file: str) -> str:
    try:
        strict_json.parse(text, file)
    except InputError as error:
        return str(error)
    return f"{file} is not JSON."
