"""Doctor's look at the scope: is it in force, does it name real places, and is it in git?"""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...common.findings import OK, WARNING, Finding
from ...common.git import git
from ...policy import accepted
from ...policy.errors import ScopeError
from ...policy.fs.paths import expand_home
from ...policy.project import SCOPE_FILE, SETTINGS_FILE, Project, repository
from ...policy.scope.compile import compile_scope
from ...policy.scope.path_rule import split_pattern
from ...policy.user_level import UserLevel
from ..default_paths import CREDENTIALS, TEMP_FOLDERS, TOOLCHAINS
from .scope_mistakes import slips

# The starter scope names these in case they exist.
_GUESSES = frozenset((*CREDENTIALS.split(), *TOOLCHAINS.split(), *TEMP_FOLDERS))
_KEYS = ("write", "read", "read_only", "closed")


def scope_findings(project: Project) -> Iterator[Finding]:
    agent = project.environ.get("HEDGEROW_AGENT") or None
    try:
        policy = accepted.load(project, agent)
    except ScopeError as error:
        yield Finding.of(error, "scope")
        return
    compiled = accepted.read_accepted(project) or {}
    owner = UserLevel(project.environ) if "file" in compiled else project
    mend = f"run `{owner.accept_command}`."
    yield Finding(OK, "scope", f"{owner.scope_file} is accepted.")
    if accepted.read_own_source(owner) != compiled["source"]:
        message = (
            f"{owner.scope_file} has drifted: it changed since it was accepted. What it tightens"
            " applies; what it loosens does not."
        )
        yield Finding(WARNING, "drift", message, f"Review it and {mend}")
    elif _gist(accepted.read_own(owner) or {}) != _gist(compile_scope(owner, compiled["source"])):
        message = "the scope was accepted by another version or installation of hedgerow."
        yield Finding(WARNING, "stale-install", message, mend.capitalize())
    if owner is not project and os.path.lexists(project.scope_file):
        message = f"{project.scope_file} was never accepted, so it only tightens the user's scope."
        yield Finding(WARNING, "drift", message, "Review it and run `hedgerow accept`.")
    if policy.scopes[0].observing:
        message = 'the mode is "observe", so calls outside the scope are recorded but not refused.'
        yield Finding(WARNING, "observe", message, f'Set "mode": "enforce" and {mend}')
    scopes = compiled["scopes"].values()
    entries = {each["name"]: each for scope in scopes for key in _KEYS for each in scope[key]}
    for entry in entries.values():
        yield from _place(project, entry, mend)
    yield from dict.fromkeys(each for scope in scopes for each in slips(project, scope, mend))
    wanted = any(scope["stop"].get("sandbox") for scope in scopes)
    if wanted and not shutil.which("srt", path=project.environ.get("PATH", "")):
        message = "stop.sandbox is on but srt is not on PATH, so no Stop check can pass."
        mend = "Run `npm install -g @anthropic-ai/sandbox-runtime`."
        yield Finding(WARNING, "sandbox", message, mend)


def scope_warnings(project: Project) -> list[Finding]:
    return [each for each in scope_findings(project) if each.level == WARNING]


def _gist(compiled: dict[str, Any]) -> object:
    return compiled["libraries"], [scope["digest"] for scope in compiled["scopes"].values()]


def _place(project: Project, entry: dict[str, Any], mend: str) -> Iterator[Finding]:
    named = f"{entry['name']}, {entry['path']},"
    now = project.disk.real(
        expand_home(split_pattern(entry["path"])[0], project.home), project.root
    )
    if not os.path.lexists(now):
        # A file of secrets is often closed before there is one.
        if entry["path"] not in _GUESSES and entry["path"].rpartition("/")[2][:4] != ".env":
            message = f"{named} does not exist: there is no {now}."
            yield Finding(
                WARNING, "missing-path", message, f"If it is misspelt, mend it and {mend}"
            )
    elif now != entry["real"] and entry["name"].rpartition(".")[2].startswith(("write[", "read[")):
        message = f"{named} now leads to {now}, but what it opens is {entry['real']}."
        yield Finding(WARNING, "moved-path", message, f"If that link is yours, {mend}")


def uncommitted(project: Project) -> Iterator[Finding]:
    if repository(project.disk, project.named) is None:
        return
    files = [name for name in (SCOPE_FILE, SETTINGS_FILE) if Path(project.named, name).is_file()]
    if names := [name for name in files if not _is_committed(project, name)]:
        message = (
            f"uncommitted: {' and '.join(names)}. A new clone or worktree would be unguarded, and"
            " a git reset would switch the guard off."
        )
        mend = f"Run `git add {' '.join(names)}` and commit, or use `hedgerow install --local`."
        yield Finding(WARNING, "uncommitted", message, mend)


def _is_committed(project: Project, name: str) -> bool:
    """`git status` will not do: it runs programs that the repository's settings name."""
    file = Path(project.named, name)
    top = repository(project.disk, project.named)
    if top is None or not shutil.which("git", path=project.environ.get("PATH")):
        return True  # With no git, nothing can reset it.
    stored = git(top, "cat-file", "blob", f"HEAD:{file.relative_to(top)}") or ""
    now = os.fsencode(os.readlink(file)) if file.is_symlink() else file.read_bytes()
    return os.fsencode(stored).splitlines() == now.splitlines()
