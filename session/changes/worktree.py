"""Before and after, for a worktree that the agent went into during its run."""

from dataclasses import replace

from ...common.git import commit_of
from ...policy.fs.disk import repository
from ...policy.fs.paths import within
from ...policy.project import Project
from .baseline import Baseline
from .commits import blobs_in
from .fingerprints import Marks, is_one_of, same
from .snapshot import Place, Snapshot, Watch, take


def in_worktree(
    project: Project, baseline: Baseline, tree: str, known: Marks
) -> tuple[Snapshot, Snapshot]:
    """It has no baseline, so the commit that it had at the start, or was made with, stands in."""
    home, start = baseline.watch.tree, baseline.snapshot

    def moved(places: list[Place]) -> list[Place]:
        return [([tree + b[len(home) :] for b in bs if within(b, home)], p) for bs, p in places]

    skipped = [other for other in project.trees() if other != tree]
    watch = Watch(tree, [([tree], [])], moved(baseline.watch.read_only), [], skipped, [])
    top = repository(project.disk, tree) or tree
    home_top = repository(project.disk, home) or home
    rules = start.rules.get(home_top)
    empty = Snapshot(rules={} if rules is None else {top: rules})
    now = take(project, watch, replace(empty, unseen={part: {} for part in start.unseen}), known)
    commit = commit_of(top, f"HEAD@{{@{baseline.began - 1}}}") or now.heads.get(top, "")
    blobs = {path: blob for path, blob in blobs_in(top, commit).items() if within(path, tree)}
    before = Snapshot(heads={top: commit}, tips={top: start.tips.get(home_top, [])})
    for part in ("work", "read_only"):
        marks, at_home, then = getattr(now, part), getattr(start, part), getattr(before, part)
        for path in blobs.keys() | marks.keys():
            mark, twin = marks.get(path), at_home.get(home + path[len(tree) :])
            if mark and (same(mark, twin) or is_one_of(path, mark, [blobs.get(path, "-")])):
                then[path] = mark
            elif path in blobs and (mark or twin):
                then[path] = ["", blobs[path]]
    return before, now
