"""Compare the present with a run's baseline: what it changed, and what it should not have."""

import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256

from ..ledger.entries import MOST_PATHS, PATH_LIMIT
from ..ledger.mask import mask
from ..policy import accepted
from ..policy.errors import ScopeError
from ..policy.paths import within
from ..policy.project import Project, repository
from ..policy.rules import first_covering
from ..policy.scope import Scope
from .baseline import Baseline
from .commits import blobs_in, count_commits, fetched_blobs
from .current import Run
from .git import commit_of
from .history import damage
from .marks import Marks, differing, is_one_of, same
from .snapshot import Place, Snapshot, Watch, take, tree_of

_ONLY_READ = ("Read", "Grep", "Glob", "WebFetch", "WebSearch")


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


def survey(run: Run, earlier: Survey | None = None) -> Survey:
    """`earlier` only saves reading files again."""
    project, baseline, trees = run.project, run.baseline, run.project.trees()
    here = tree_of(trees, project.disk.real(_folder(run.payload.get("cwd")))) or project.named
    found = Survey(here=here)
    if broken := damage(project.state, baseline.ledger if baseline else None):
        found.problems.append(broken)
    if run.lost:
        found.problems.append("the record of how the run began was altered or removed")
    if (baseline or run.history.start) and not run.attended and _scope_was_accepted(run):
        found.problems.append("a scope was accepted during this unattended run")
    if baseline is None:
        found.doubts.append("the run's start was not recorded, so nothing can be compared with it")
        trees = [here]
    else:
        calls = [e for e in run.history.own if e.get("kind") == "call" and not e.get("subagent")]
        visited = (tree_of(trees, folder) for folder in {_folder(e.get("cwd")) for e in calls})
        trees = list(dict.fromkeys([baseline.watch.tree, *sorted(filter(None, visited)), here]))
    known = (baseline.snapshot.marks if baseline else {}) | (earlier.marks if earlier else {})
    if baseline:
        _compare(run, baseline, trees, known, found)
    else:
        others = [tree for tree in project.trees() if tree != here]
        watch = Watch(here, [([here], [])], [], [], [project.states, *others], [])
        found.trees[here] = _digest(take(project, watch, None, known))
    return found


def _compare(run: Run, baseline: Baseline, trees: list[str], known: Marks, found: Survey) -> None:
    paths: set[str] = set()
    commits, partial = 0, False
    is_anothers = _anothers(run)
    for tree in trees:
        if tree == baseline.watch.tree:
            before = baseline.snapshot
            now = take(run.project, baseline.watch, before, known)
        else:
            before, now = _in_worktree(run.project, baseline, tree, known)
        found.marks |= now.marks
        work, read_only, own = (
            _changes(before, now, part) for part in ("work", "read_only", "own")
        )
        excused = set(filter(is_anothers, {*work, *read_only} - set(own)))
        found.excused += _shown(tree, sorted(excused))[:MOST_PATHS]
        if run.attended:  # A person may edit settings and scope. Other hooks watch over those.
            own = [path for path in own if not _is_for_people(run.project, path)]
        for what, changed in (("the guard's own files", own), ("read-only files", read_only)):
            if wrong := _not_fetched(before, now, [p for p in changed if p not in excused]):
                found.problems.append(f"{what} changed: {_listed(_shown(tree, wrong))}")
        for part in ("own", "read_only"):
            found.doubts += [
                f"{at} was not compared: {why}" for at, why in now.unseen[part].items()
            ]
        moved = sum(
            count_commits(top, before.heads.get(top, ""), head, baseline.began)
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


def _changes(before: Snapshot, now: Snapshot, part: str) -> list[str]:
    paths = differing(getattr(before, part), getattr(now, part))
    earlier: Marks = getattr(before, part)
    # In a folder that could not be listed, only the files known from before were looked at.
    return [p for p in paths if p in earlier or not any(within(p, at) for at in now.unseen[part])]


def _not_fetched(before: Snapshot, now: Snapshot, paths: list[str]) -> list[str]:
    if not paths:
        return []
    blobs: dict[str, set[str]] = {}
    for top, head in now.heads.items():
        if top in before.heads:
            blobs |= fetched_blobs(top, before.heads[top], head)
    marks = now.marks
    return [path for path in paths if not is_one_of(path, marks.get(path), blobs.get(path, ()))]


def _in_worktree(
    project: Project, baseline: Baseline, tree: str, known: Marks
) -> tuple[Snapshot, Snapshot]:
    """A worktree that the agent went into has no baseline. The commit it then had stands in."""
    home, start = baseline.watch.tree, baseline.snapshot

    def moved(places: list[Place]) -> list[Place]:
        return [([tree + b[len(home) :] for b in bs if within(b, home)], p) for bs, p in places]

    skipped = [other for other in project.trees() if other != tree]
    watch = Watch(tree, [([tree], [])], moved(baseline.watch.read_only), [], skipped, [])
    top = repository(project.disk, tree) or tree
    rules = start.rules.get(repository(project.disk, home) or home)
    empty = Snapshot(rules={} if rules is None else {top: rules})
    now = take(project, watch, replace(empty, unseen={part: {} for part in start.unseen}), known)
    commit = commit_of(top, f"HEAD@{{@{baseline.began - 1}}}") or now.heads.get(top, "")
    blobs = {path: blob for path, blob in blobs_in(top, commit).items() if within(path, tree)}
    before = Snapshot(heads={top: commit})
    for part in ("work", "read_only"):
        marks, at_home, then = getattr(now, part), getattr(start, part), getattr(before, part)
        for path in blobs.keys() | marks.keys():
            mark, twin = marks.get(path), at_home.get(home + path[len(tree) :])
            if mark and (same(mark, twin) or is_one_of(path, mark, [blobs.get(path, "-")])):
                then[path] = mark
            elif path in blobs and (mark or twin):
                then[path] = ["", blobs[path]]
    return before, now


def _anothers(run: Run) -> Callable[[str], bool]:
    """A test for paths that this agent may not change, and another that was at work may."""
    others = {
        entry.get("agent")
        for entry in run.history.entries
        if entry.get("kind") == "call"
        and entry.get("answer") != "deny"
        and entry.get("tool") not in _ONLY_READ
        and entry.get("session") != run.session
    } - {run.agent}

    @cache
    def scope_of(agent: str | None) -> Scope | None:
        try:
            return accepted.load(run.project, agent).scopes[0]
        except ScopeError:
            return None

    def may_change(agent: str | None, path: str) -> bool:
        scope = scope_of(agent)
        if scope is None or first_covering([*scope.closed, *scope.read_only], path, False):
            return False
        return first_covering(scope.write, path, False) is not None

    return lambda path: any(may_change(a, path) for a in others) and not may_change(run.agent, path)


def _scope_was_accepted(run: Run) -> bool:
    changes = (e.get("change") for e in run.history.entries if e.get("kind") == "scope")
    return "accepted" in changes


def _is_for_people(project: Project, path: str) -> bool:
    return path.endswith(".json") or path == project.disk.real(project.scope_file)


def _digest(now: Snapshot) -> str | None:
    marks = sorted((path, mark[1] or mark[0]) for path, mark in (now.work | now.read_only).items())
    state = json.dumps([marks, sorted(now.heads.items())])
    return None if now.unseen["work"] else sha256(state.encode()).hexdigest()


def _folder(cwd: object) -> str:
    return cwd if isinstance(cwd, str) and cwd.startswith("/") and "\0" not in cwd else "/"


def _shown(tree: str, paths: Iterable[str]) -> list[str]:
    return [mask(os.path.relpath(p, tree) if within(p, tree) else p, PATH_LIMIT) for p in paths]


def _listed(paths: list[str]) -> str:
    return ", ".join(paths[:5]) + (f" and {len(paths) - 5} more" if paths[5:] else "")
