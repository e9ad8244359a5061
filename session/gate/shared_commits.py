"""Two runs in one checkout. Git does not say which made a commit, but the ledger may.

A commit is put down to the session that had the likeliest command under way when the reflog says
that it was made. If two are equally likely, it is put down to neither.
"""

import math
import os
import re
from dataclasses import dataclass, field
from datetime import datetime

from ...common.git import git, lines
from ...ledger.read import Entry
from ...policy.presence import RUN_VARIABLE
from ..at_work import runs_at_work
from ..changes.list_files import status_of
from ..changes.watch import tree_of
from ..context import CurrentRun

_COMMITTING = re.compile(r"\bgit\b.*\b(?:commit|merge|pull|rebase|cherry-pick|revert|am)\b", re.S)
_NO_COMMAND, _ANY_COMMAND, _COMMITS, _NAMES_IT = range(4)


@dataclass
class _TimedCall:
    command: str
    began: float = -math.inf
    ended: float = math.inf

    def likelihood(self, second: int, subject: str) -> int:
        """Git's times are whole seconds."""
        if not self.began < second + 1 or not second <= self.ended:
            return _NO_COMMAND
        if not _COMMITTING.search(self.command):
            return _ANY_COMMAND
        return _NAMES_IT if subject and subject in self.command else _COMMITS


@dataclass
class NotOwn:
    """The commits that a run is not credited with, and the files that came only with another's."""

    commits: set[str] = field(default_factory=set[str])
    files: set[str] = field(default_factory=set[str])


def commits_by_others(run: CurrentRun, tree: str, top: str, commits: set[str]) -> NotOwn:
    """Look at the new `commits` of the repository `top`. A run that was alone keeps them all."""
    own, others = _calls(run, tree)
    found = NotOwn()
    if not others:
        return found
    theirs: dict[str, int] = {}
    for commit, (second, subject) in _made_at(top, commits).items():
        mine, best = (
            max((call.likelihood(second, subject) for call in calls), default=_NO_COMMAND)
            for calls in (own, others)
        )
        if mine <= best:
            found.commits.add(commit)
        if mine < best:
            theirs[commit] = second
    if theirs:
        # Their `git add -A` may have swept up this run's work, or it may have edited a file since.
        named, last = "\n".join(map(_request, run.history.own)), max(theirs.values())
        for path in _files_in(top, {*theirs}) - _files_in(top, commits.difference(theirs)):
            status = status_of(path)
            if os.path.basename(path) not in named and not (status and status.st_ctime >= last + 1):
                found.files.add(path)
    return found


def _calls(run: CurrentRun, tree: str) -> tuple[list[_TimedCall], list[_TimedCall]]:
    """Return the calls that could have made a commit: this run's, and other sessions' in `tree`."""
    trees = run.project.trees()
    calls: dict[tuple[object, object], _TimedCall] = {}
    skipped: set[tuple[object, object]] = set()
    for entry in run.history.entries:
        kind, session = entry.get("kind"), entry.get("session")
        key = session, entry.get("tool_use_id")
        if kind == "session-end":
            for (whose, _), call in calls.items():
                if whose == session:
                    call.ended = min(call.ended, _seconds(entry))
        elif not _may_commit(entry) or key in skipped:
            continue
        elif kind == "outcome":  # With no call before it, it began before this run did.
            calls.setdefault(key, _TimedCall("")).ended = _seconds(entry)
        elif session == run.session or tree_of(trees, str(entry.get("cwd"))) in (tree, None):
            calls[key] = _TimedCall(_request(entry), _seconds(entry))
        else:
            skipped.add(key)
    own = [call for (session, _), call in calls.items() if session == run.session]
    others = [call for (session, _), call in calls.items() if session != run.session]
    if {*runs_at_work(run.project.state, tree)} - {run.project.environ.get(RUN_VARIABLE)}:
        # One that has recorded nothing since this run began may be inside a long command.
        others = others or [_TimedCall("")]
    return own, others


def _may_commit(entry: Entry) -> bool:
    tool = str(entry.get("tool"))
    is_call = entry.get("kind") in ("call", "outcome") and entry.get("answer") != "deny"
    return is_call and (tool in ("Bash", "Monitor") or tool.startswith("mcp__"))


def _request(entry: Entry) -> str:
    if entry.get("tool") in ("Read", "Grep", "Glob"):
        return ""
    return str(entry.get("command") or entry.get("paths") or "")


def _seconds(entry: Entry) -> float:
    return datetime.fromisoformat(str(entry["time"]).replace("Z", "+00:00")).timestamp()


def _made_at(top: str, commits: set[str]) -> dict[str, tuple[int, str]]:
    """Return each commit's time and subject. The time is its own if the reflog lacks it."""
    names = "".join(f"{commit}\n" for commit in commits)
    listed = lines(top, "log", "--no-walk", "--format=%H %ct %s", "--stdin", stdin=names)
    reflog = lines(top, "log", "-g", "-n2000", "--date=unix", "--format=%H %gd", "HEAD", "--")
    arrived = dict(re.findall(r"(\w+) HEAD@\{(\d+)\}", "\n".join(reflog)))  # The oldest counts.
    fields = (f"{line} ".split(" ", 2) for line in listed)
    return {
        commit: (int(arrived.get(commit, second)), subject.strip())
        for commit, second, subject in (each for each in fields if each[0] in commits)
    }


def _files_in(top: str, commits: set[str]) -> set[str]:
    command = ("diff-tree", "--stdin", "-r", "--root", "--no-commit-id", "--name-only", "-z")
    listed = git(top, *command, stdin="".join(f"{commit}\n" for commit in commits)) or ""
    return {f"{top}/{name}" for name in listed.split("\0")[:-1]}
