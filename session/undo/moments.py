"""What there is to take back: a whole run, a run from one call on, or an earlier undo."""

import math
import os
import time
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain

from ...common.errors import InputError
from ...ledger.read import Entry
from ...policy.project import Project
from ..changes.list_files import status_of
from ..find_run import LedgerRun, entries_from, entries_of_kind, find_run, runs_in
from ..snapshots import versions
from ..snapshots.closed import policy_for_snapshots
from ..snapshots.manifest import read_versions
from ..snapshots.run_changes import CallSnapshot, Changes, call_snapshots, changes_between
from ..snapshots.run_end import paths_to_follow, present_tree
from ..snapshots.store import Snapshot, Store
from ..snapshots.versions import LEFT_OUT, Versions, is_saved

UNKNOWN = "?"  # The version after, of a path that no later snapshot holds.
_LONGEST_CALL = 600 * 10**9  # Nanoseconds: Claude Code's limit for a command.
_WRITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


@dataclass
class Span:
    """The changes between two moments.

    title      what it is, in words
    last       what the run's last snapshot holds
    ended      for a run with no last snapshot: a file that changed after this time is not its work
    missing    what is gone or changed and has no copy, with the reason
    heads      each repository's HEAD at the run's start and at its end
    remarks    what else a person should know before undoing it
    """

    id: str
    title: str
    agent: str | None
    changes: Changes = field(default_factory=Changes)
    last: Versions = field(default_factory=Versions)
    ended: float = math.inf
    missing: dict[str, str] = field(default_factory=dict[str, str])
    heads: dict[str, tuple[str, str]] = field(default_factory=dict[str, tuple[str, str]])
    remarks: list[str] = field(default_factory=list[str])


def span_of(project: Project, store: Store, wanted: str | None, before: int | None) -> Span:
    """Return the span of the run or undo with this id, or of the latest run, or from a call on."""
    runs = runs_in(project.state)
    if before is not None:
        return _from_call(project, store, runs, wanted, before)
    if wanted:
        undos = entries_of_kind(project.state, "undo")
        matching = [entry for entry in undos if str(entry.get("id")).startswith(wanted)]
        ids = chain.from_iterable((run.id, str(run.start.get("session"))) for run in runs)
        if len(matching) == 1 and not any(each.startswith(wanted) for each in ids):
            return _of_undo(store, matching[0])
    run = find_run(runs, wanted)
    entries = list(run.entries(project.state))
    return _of_run(project, store, run, runs, entries, call_snapshots(store, entries))


def _of_undo(store: Store, entry: Entry) -> Span:
    before, after = store.find(entry.get("id")), store.find(entry.get("result"))
    if before is None or after is None:
        raise InputError(f"the snapshots of undo {entry.get('id')} have been pruned.")
    was, became = read_versions(store, before.root), read_versions(store, after.root)
    changes = {path: (was[path], became[path]) for path in was}
    return Span(before.id, f"undo {before.id}", before.about.get("agent"), changes)


def _of_run(
    project: Project,
    store: Store,
    run: LedgerRun,
    runs: list[LedgerRun],
    entries: list[Entry],
    calls: list[CallSnapshot],
) -> Span:
    start = store.find(run.start.get("snapshot"))
    if start is None:
        raise InputError(f"run {run.id} has no snapshot: {_why_none(run.start)}.")
    span = Span(run.id, f"run {run.id} of {run.start['time'][:19]}Z", run.start.get("agent"))
    first = read_versions(store, start.root)
    end = store.find((run.end or {}).get("snapshot"))
    later = [each for each in runs if each.start["seq"] > (entries or [run.start])[-1]["seq"]]
    if end is None:
        end = _present(project, store, span.agent, start, first, calls)
        last = _time_of((entries or [run.start])[-1]) + (0 if run.end else _LONGEST_CALL)
        span.ended = min([last, *(_time_of(each.start) for each in later[:1])])
        span.remarks.append(
            "The run has no last snapshot: it was killed, or is still going."
            " It is compared with the files as they are now."
        )
    span.last = read_versions(store, end.root)
    span.changes = changes_between(first, span.last, calls)
    span.missing = _gone_without_copy(first, span.changes)
    heads = end.about["heads"]
    span.heads = {top: (was, heads.get(top, "")) for top, was in start.about["heads"].items()}
    if others := _overlapping(run, runs, entries):
        span.remarks.append(f"Changes by run {', '.join(others)}, at the same time, count too.")
    return span


def _why_none(start: Entry) -> str:
    if "snapshot" in start:
        return "it has been pruned (undo.keep_days, undo.max_mb)"
    problem = start.get("snapshot_problem") or start.get("problem")
    return str(problem or "snapshots were off, or it is older than they are")


def _present(
    project: Project,
    store: Store,
    agent: str | None,
    start: Snapshot,
    first: Versions,
    calls: list[CallSnapshot],
) -> Snapshot:
    policy = policy_for_snapshots(project, agent)
    also = paths_to_follow(policy, start, first, calls)
    tree = present_tree(policy, start, first, {})
    return tree.save(store, start.run, time.time_ns(), math.inf, also)


def _gone_without_copy(first: Versions, changes: Changes) -> dict[str, str]:
    """Return what the first snapshot left out by design, and is no longer there."""
    return {
        path: versions.reason_of(version)
        for path, version in first.items()
        if version in LEFT_OUT and version != versions.UNWATCHED
        if path not in changes and not os.path.lexists(path)
    }


def _overlapping(run: LedgerRun, runs: list[LedgerRun], entries: list[Entry]) -> list[str]:
    begins, ends = run.start["seq"], (entries or [run.start])[-1]["seq"]
    return [
        other.id
        for other in runs
        if not run.owns(other.start) and other.start.get("cwd") == run.start.get("cwd")
        if other.start["seq"] < ends and (other.end or other.start)["seq"] > begins
    ]


def _from_call(
    project: Project, store: Store, runs: list[LedgerRun], wanted: str | None, seq: int
) -> Span:
    call = next(entries_from(project.state, seq), None)
    if call is None or call["seq"] != seq or call.get("kind") != "call":
        raise InputError(f"entry {seq} is not a call. `ledger show --calls` gives their numbers.")
    own = [run for run in runs if run.owns(call) and run.start["seq"] < seq]
    if wanted and not find_run(runs, wanted).owns(call):
        raise InputError(f"entry {seq} is not a call of run {wanted}.")
    if own and store.find(own[-1].start.get("snapshot")):
        entries = list(own[-1].entries(project.state))
        calls = call_snapshots(store, entries)
        span = _of_run(project, store, own[-1], runs, entries, calls)
    else:
        entries, calls = [call], call_snapshots(store, [call])
        if not calls:
            raise InputError(f"no snapshot is kept of the moment before entry {seq}.")
        span = Span(str(call.get("session")), "a run", call.get("agent"))
    span.title += f", from entry {seq} on"
    _start_at(span, call, entries, calls)
    return span


def _start_at(span: Span, call: Entry, entries: list[Entry], calls: list[CallSnapshot]) -> None:
    """Replace each version at the run's start with the one at the moment before `call`."""
    later = [each for each in calls if each.seq >= call["seq"]]
    is_own = later and later[0].seq == call["seq"]
    moment = later[0].snapshot.time if is_own else _time_of(call)
    exact: Versions = {}
    for each in reversed(later):
        newer: dict[str, int] = each.snapshot.about["newer"]
        for path, version in each.versions.items():
            if version not in LEFT_OUT and (
                newer.get(path, 0) <= moment or each.seq == call["seq"]
            ):
                exact[path] = version
    earlier = {path for each in calls if each.seq < call["seq"] for path in each.versions}
    for entry in entries:
        if entry["seq"] < call["seq"] and entry.get("tool") in _WRITING_TOOLS:
            earlier.update(entry.get("paths", ()) if entry.get("answer") != "deny" else ())
    changes: Changes = {}
    for path, (before, after) in span.changes.items():
        status = status_of(path)
        if path in exact:
            changes[path] = (exact[path], after)
        elif status and status.st_ctime_ns <= moment:
            continue  # It has not changed since.
        elif path not in earlier:
            changes[path] = (before, after)
        elif status and is_saved(after) and not versions.is_folder(after):
            span.missing[path] = "it changed both before and after that call, with no copy between"
    for path in exact.keys() - changes.keys():
        changes[path] = (exact[path], span.last.get(path, UNKNOWN))
    span.changes = changes


def _time_of(entry: Entry) -> int:
    """Return an entry's time in nanoseconds, rounded up from its milliseconds."""
    moment = datetime.fromisoformat(str(entry["time"]).replace("Z", "+00:00"))
    return (round(moment.timestamp() * 1000) + 1) * 10**6
