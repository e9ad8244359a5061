"""Tell a run's changes from those of other runs in the same tree at the same time."""

from itertools import takewhile

from ...ledger.read import Entry, entries_from
from ...policy.project import Project
from ..changes.list_files import status_of
from ..changes.watch import tree_of
from ..find_run import LedgerRun
from ..snapshots.run_changes import call_snapshots
from ..snapshots.store import Store
from ..snapshots.versions import has_contents, is_folder
from .span import Span, busy_times, may_write, time_of, written_by


def note_other_runs(
    project: Project, store: Store, span: Span, run: LedgerRun, own: list[Entry]
) -> None:
    """Mark the files that another run's call named, or that changed while only it was in a call."""
    others = _others(project, span, run)
    if not others:
        return
    mine, my_times = _named(store, own), busy_times(own)
    changed_at = {
        path: status.st_ctime_ns
        for path, (_, after) in span.changes.items()
        if not is_folder(after) and (status := status_of(path))
    }
    for name, entries in others.items():
        theirs, their_times = _named(store, entries), busy_times(entries)
        for path, (_, after) in span.changes.items():
            if path in theirs:
                # To bring back what this run deleted costs the other nothing.
                is_theirs = path not in mine or has_contents(after)
            else:
                moment = changed_at.get(path, 0)
                is_theirs = _is_during(moment, their_times) and not _is_during(moment, my_times)
            if is_theirs:
                span.contested[path] = name
    span.remarks.append(f"Also at work here at the same time: run {', '.join(others)}.")


def _others(project: Project, span: Span, run: LedgerRun) -> dict[str, list[Entry]]:
    """Return the entries of each other session that could change this run's tree meanwhile."""
    trees = project.trees()

    def tree(entry: Entry) -> str | None:
        return tree_of(trees, project.disk.real(str(entry.get("cwd")))) or project.root

    def is_in_run(entry: Entry) -> bool:
        # The number is surer than the time, since a clock can be set back.
        return entry["seq"] <= run.end["seq"] if run.end else time_of(entry) <= span.ended

    later = entries_from(project.state, run.start["seq"] + 1)
    sessions: dict[str, list[Entry]] = {}
    children: set[str] = set()  # Sessions that the run itself started.
    for entry in takewhile(is_in_run, later):
        if entry.get("session") and not run.owns(entry):
            sessions.setdefault(entry["session"], []).append(entry)
            if entry.get("run_id") == run.id:
                children.add(entry["session"])
    here = tree(run.start)
    return {
        name: entries
        for name, entries in sessions.items()
        if name not in children and any(may_write(each) and tree(each) == here for each in entries)
    }


def _named(store: Store, entries: list[Entry]) -> set[str]:
    paths = {path for call in call_snapshots(store, entries) for path in call.versions}
    return paths.union(*map(written_by, entries))


def _is_during(moment: int, times: list[tuple[int, int]]) -> bool:
    return any(began <= moment <= ended for began, ended in times)
