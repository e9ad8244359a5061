"""`hedgerow undo`: plan, ask, save what is there, record, and only then write."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...common.text import counted, printable
from ...ledger.append import append
from ...ledger.entries import MOST_PATHS, PATH_LIMIT
from ...ledger.mask import mask
from ...policy.fs.paths import last_name, within
from ...policy.project import Project
from ..snapshots.closed import ClosedFiles, policy_for_snapshots
from ..snapshots.manifest import Manifest
from ..snapshots.store import Store
from ..snapshots.versions import ABSENT, is_folder
from .commits import history_lines
from .moments import span_of, store_of
from .plan import Step, UndoPlan, plan_undo
from .restore import restore
from .span import Span

_MOST_LISTED = 40


@dataclass(frozen=True)
class UndoRequest:
    """The command's arguments. `paths` are absolute."""

    id: str | None = None
    paths: Sequence[str] = ()
    before: int | None = None
    dry_run: bool = False
    force: bool = False


def undo(
    project: Project, request: UndoRequest, say: Callable[[str], None], agrees: Callable[[], bool]
) -> int:
    """Return the exit code: 1 if anything is not as it was."""
    with store_of(project) as store:
        span = span_of(project, store, request.id, request.before)
        only = [_as_recorded(project, span, path) for path in request.paths]
        closed = ClosedFiles(policy_for_snapshots(project, span.agent))
        plan = plan_undo(span, store, closed, only, force=request.force)
        say(f"Undo of {span.title}:")
        for line in (*span.remarks, *_step_lines(plan.steps, project.named, request.dry_run)):
            say(line)
        if not plan.steps:
            is_idle = not span.changes and request.id is None and request.before is None
            say(
                "Nothing to put back." + (" `hedgerow runs` lists earlier runs." if is_idle else "")
            )
        elif request.dry_run:
            say(f"Would have {_summary(plan.steps)}. Nothing was changed.")
        elif agrees():
            name = _record(project, store, span, plan, request)
            failed = restore(store, plan.steps)
            plan.left |= failed
            done = [step for step in plan.steps if step.path not in failed]
            say(f"Done: {_summary(done)}. To take this back: hedgerow undo {name}")
        else:
            say("Nothing was changed.")
            return 1
    for line in (*_exceptions(plan, project.named), *history_lines(span, project.named)):
        say(line)
    for line in span.hints:
        say(line)
    return 1 if plan.left or plan.missing else 0


def shown_path(path: str, root: str) -> str:
    """Return a path from the project's folder, if it is inside."""
    return os.path.relpath(path, root) if within(path, root) else path


def _as_recorded(project: Project, span: Span, path: str) -> str:
    """Resolve a path that a person typed, unless the run itself put a link on the way."""
    if any(within(changed, path) for changed in span.changes):
        return path
    return project.disk.real(path, follow=False)


def _record(
    project: Project, store: Store, span: Span, plan: UndoPlan, request: UndoRequest
) -> str:
    """Save what is there and what will be, put both in the ledger, and return the undo's id."""
    present = Manifest(store, {step.path: step.present for step in plan.steps}).write()
    wanted = Manifest(store, {step.path: step.wanted for step in plan.steps}).write()
    first = store.add(None, time.time_ns(), present, {"agent": span.agent})
    last = store.add(first.run, time.time_ns(), wanted, {})
    restored, removed = _counts(plan.steps)
    fields: dict[str, object] = {
        "id": first.id,
        "of": span.id,
        "before": request.before,
        "paths": [mask(path, PATH_LIMIT) for path in request.paths[:MOST_PATHS]],
        "force": request.force,
        "restored": restored,
        "removed": removed,
        "left": len(plan.left) + len(plan.missing),
        "result": last.id,
    }
    append(project.state, "undo", fields, sync=True)
    return first.id


def _is_file(version: str) -> bool:
    return version != ABSENT and not is_folder(version)


def _counts(steps: Sequence[Step]) -> tuple[int, int]:
    restored = sum(_is_file(step.wanted) for step in steps)
    return restored, sum(_is_file(step.present) and not _is_file(step.wanted) for step in steps)


def _summary(steps: Sequence[Step]) -> str:
    restored, removed = _counts(steps)
    return f"put back {counted(restored, 'file')} and removed {removed:,}"


def _step_lines(steps: Sequence[Step], root: str, every: bool) -> Iterator[str]:
    """Yield a line for each step, but for the inside of `.git` and for folders that hold others."""
    holding = {os.path.dirname(step.path) for step in steps}
    listed = [
        step
        for step in steps
        if "/.git/" not in step.path
        if step.path not in holding or _is_file(step.present) or last_name(step.path) == ".git"
    ]
    for step in listed if every else listed[:_MOST_LISTED]:
        verb = "remove " if step.wanted == ABSENT else "restore"
        slash = "/" if is_folder(step.present if step.wanted == ABSENT else step.wanted) else ""
        yield f"  {verb}  {printable(shown_path(step.path, root))}{slash}"
    if not every and len(listed) > _MOST_LISTED:
        yield f"  and {len(listed) - _MOST_LISTED:,} more, which --dry-run lists"


def _exceptions(plan: UndoPlan, root: str) -> Iterator[str]:
    repositories = [path for path in plan.left_out if last_name(path) == ".git"]
    missing = {path: why for path, why in plan.left_out.items() if path not in repositories}
    missing |= plan.missing
    yield from _reasons("Left alone:", plan.left, root)
    yield from _reasons("Not saved, so it cannot be put back:", missing, root)
    staying = set(plan.staying)
    for path in sorted(path for path in staying if os.path.dirname(path) not in staying):
        yield f"The run added {shown_path(path, root)}/, which stays as it holds other files."
    for path in repositories:
        yield (
            f"{printable(shown_path(path, root))} is gone, and no snapshot holds it. Undo brings"
            " back the files, but not the commits, branches, stashes or index. Take those from a"
            " remote or a backup."
        )


def _reasons(title: str, reasons: Mapping[str, str], root: str) -> Iterator[str]:
    if reasons:
        yield title
    for path, why in sorted(reasons.items()):
        yield f"  {printable(shown_path(path, root))}: {why}"
