"""Compare the present with a run's baseline: what it changed, and what it should not have."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256

from ...ledger.entries import MOST_PATHS, PATH_LIMIT
from ...ledger.mask import mask
from ...policy.fs.paths import within
from ..context import CurrentRun
from ..history import damage
from .baseline import Baseline
from .commits import count_commits
from .exemptions import checked_out, is_a_packages
from .fingerprints import Marker, Marks, differing
from .list_files import status_of
from .shared_tree import anothers
from .snapshot import Snapshot, Watch, take, tree_of
from .worktree import in_worktree

_EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


@dataclass
class Survey:
    """What the gate knows before any check is run.

    problems  why the run has failed, beyond the agent's mending
    doubts    why it cannot be proven
    trees     where the checks are due, each with a digest of its state if that is known
    """

    problems: list[str] = field(default_factory=list[str])
    doubts: list[str] = field(default_factory=list[str])
    changed: dict[str, object] | None = None
    trees: dict[str, str | None] = field(default_factory=dict[str, str | None])
    here: str = ""  # The tree in which the agent now is.
    excused: list[str] = field(default_factory=list[str])  # Paths that another agent may change.
    marks: Marks = field(default_factory=Marks)


def survey(run: CurrentRun, earlier: Survey | None = None) -> Survey:
    """`earlier` only saves reading files again."""
    project, baseline, trees = run.project, run.baseline, run.project.trees()
    here = tree_of(trees, project.disk.real(_absolute(run.payload.get("cwd")))) or project.named
    found = Survey(here=here)
    if broken := damage(project.state, baseline.ledger if baseline else None):
        found.problems.append(broken)
    if any(entry.get("lost_head") for entry in run.history.entries) and baseline:
        found.problems.append("the ledger's head was removed, so its tail may have been cut")
    if baseline and not run.history.start:
        found.doubts.append("the ledger lacks the run's start")
    if run.lost:
        found.problems.append("the record of how the run began was altered or removed")
    if (baseline or run.history.start) and not run.attended and _scope_was_accepted(run):
        found.problems.append("a scope was accepted during this unattended run")
    if baseline is None:
        found.doubts.append("the run's start was not recorded, so nothing can be compared with it")
        trees = [here]
    else:
        calls = [e for e in run.history.own if e.get("kind") == "call" and not e.get("subagent")]
        visited = (tree_of(trees, folder) for folder in {_absolute(e.get("cwd")) for e in calls})
        trees = list(dict.fromkeys([baseline.watch.tree, *sorted(filter(None, visited)), here]))
    known = (baseline.snapshot.marks if baseline else {}) | (earlier.marks if earlier else {})
    if baseline:
        _compare(run, baseline, trees, known, found)
    else:
        others = [tree for tree in project.trees() if tree != here]
        watch = Watch(here, [([here], [])], [], [], [project.states, *others], [])
        found.trees[here] = _digest(take(project, watch, None, known))
    return found


def _compare(
    run: CurrentRun, baseline: Baseline, trees: list[str], known: Marks, found: Survey
) -> None:
    paths: set[str] = set()
    commits, partial = 0, False
    is_anothers = anothers(run)
    for tree in trees:
        if tree == baseline.watch.tree:
            before = baseline.snapshot
            now = take(run.project, baseline.watch, before, known)
        else:
            before, now = in_worktree(run.project, baseline, tree, known)
        now.work = _edited_by_tools(run, tree, baseline.began) | now.work
        found.marks |= now.marks
        work, read_only, own = (
            _changes(before, now, part) for part in ("work", "read_only", "own")
        )
        excused = set(filter(is_anothers, {*work, *read_only} - set(own)))
        found.excused += _shown(tree, sorted(excused))[:MOST_PATHS]
        if run.attended:  # A person may edit settings and scope. Other hooks watch over those.
            own = [path for path in own if not _is_for_people(run, path)]
        own = [path for path in own if not is_a_packages(path)]
        # A branch that lacks the settings or the scope leaves the next run unguarded.
        innocent = excused | checked_out(before, now, [*read_only, *now.own.keys() & own])
        for what, changed in (("the guard's own files", own), ("read-only files", read_only)):
            if wrong := [path for path in changed if path not in innocent]:
                found.problems.append(f"{what} changed: {_listed(_shown(tree, wrong))}")
        for part in ("own", "read_only"):
            found.doubts += [
                f"{at} was not compared: {why}" for at, why in now.unseen[part].items()
            ]
        moved = sum(
            count_commits(top, before.heads.get(top, ""), head, before.tips.get(top, ()))
            for top, head in now.heads.items()
            if top in before.heads or within(tree, top)
        )
        edited = {*work, *read_only} - excused
        heads_moved = any(now.heads.get(top) != head for top, head in before.heads.items())
        if edited or moved or heads_moved or now.unseen["work"]:
            found.trees[tree] = _digest(now)
        paths |= edited
        commits, partial = commits + moved, partial or bool(now.unseen["work"])
    shown = _shown(baseline.watch.tree, sorted(paths)[:MOST_PATHS])
    found.changed = {"files": len(paths), "commits": commits, "paths": shown}
    if partial:
        found.changed["partial"] = True


def _edited_by_tools(run: CurrentRun, tree: str, began: int) -> Marks:
    """A file that the agent set out to edit is a change, even where git ignores it."""
    calls = (e for e in run.history.own if e.get("tool") in _EDITORS and e.get("answer") != "deny")
    named = {path for entry in calls for path in entry.get("paths") or ()}
    trees, marker = run.project.trees(), Marker({}, fill=False)
    return {
        path: marker.mark(path, status)
        for path in (run.project.disk.real(_absolute(path)) for path in named)
        if tree_of(trees, path) == tree and (status := status_of(path)) and status.st_ctime >= began
    }


def _changes(before: Snapshot, now: Snapshot, part: str) -> list[str]:
    paths = differing(getattr(before, part), getattr(now, part))
    earlier: Marks = getattr(before, part)
    # In a folder that could not be listed, only the files known from before were looked at.
    return [p for p in paths if p in earlier or not any(within(p, at) for at in now.unseen[part])]


def _scope_was_accepted(run: CurrentRun) -> bool:
    changes = (e.get("change") for e in run.history.entries if e.get("kind") == "scope")
    return "accepted" in changes


def _is_for_people(run: CurrentRun, path: str) -> bool:
    real = run.project.disk.real
    if path == real(run.project.accepted_file):
        return _scope_was_accepted(run)
    return path.endswith(".json") or path == real(run.project.scope_file)


def _digest(now: Snapshot) -> str | None:
    marks = sorted((path, mark[1] or mark[0]) for path, mark in (now.work | now.read_only).items())
    state = json.dumps([marks, sorted(now.heads.items())])
    return None if now.unseen["work"] else sha256(state.encode()).hexdigest()


def _absolute(path: object) -> str:
    return path if isinstance(path, str) and path.startswith("/") and "\0" not in path else "/"


def _shown(tree: str, paths: Iterable[str]) -> list[str]:
    return [mask(os.path.relpath(p, tree) if within(p, tree) else p, PATH_LIMIT) for p in paths]


def _listed(paths: list[str]) -> str:
    return ", ".join(paths[:5]) + (f" and {len(paths) - 5} more" if paths[5:] else "")
