"""When the scope and the permission list changed, for runs that came without a ledger."""

import shutil
import subprocess

from ..ledger.read import entries
from ..policy.project import SCOPE_FILE, SETTINGS_FILE, Project
from .from_ledger import PERMISSIONS, SCOPE, Change, Ledgers
from .walls import masked

# A line of the settings that is part of the list: one of its keys, or a rule on a line of its own.
_LIST_LINE = r'"(allow|deny|ask|additionalDirectories|defaultMode)"|^ *"[^"]*",? *$|^ *"[A-Za-z]+\('
_WATCHED = (
    (SCOPE, "scope", SCOPE_FILE, "."),
    (PERMISSIONS, "permission list", SETTINGS_FILE, _LIST_LINE),
)


def changes_in(project: Project) -> set[Change]:
    """The ledger knows when a change took effect. Before it began, git knows when one was made."""
    recorded = _recorded(project)
    began = min((change.time for change in recorded), default=float("inf"))
    return recorded | {change for change in _committed(project) if change.time < began}


def _recorded(project: Project) -> set[Change]:
    ledgers = Ledgers(lambda _: None)
    wanted = ("scope", "session-start")
    ledgers.read(entry for entry in entries(project.state) if entry.get("kind") in wanted)
    return ledgers.changes


def _committed(project: Project) -> set[Change]:
    changes: set[Change] = set()
    for kind, noun, file, line in _WATCHED if shutil.which("git") else ():
        # The agent can write the repository's settings, and these are the ones that run programs.
        quiet = ("--no-textconv", "--no-ext-diff", "--no-show-signature")
        log = subprocess.run(
            ["git", "log", *quiet, "--format=%ct %h %s", f"-G{line}", "--", file],
            cwd=project.root,
            capture_output=True,
            stdin=subprocess.DEVNULL,
            errors="replace",
        )
        for time, _, commit in (row.partition(" ") for row in log.stdout.split("\n")):
            if time.isdigit():
                changes.add(Change(float(time), kind, f"{noun} committed: {masked(commit)[:80]}"))
    return changes
