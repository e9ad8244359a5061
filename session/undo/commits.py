"""Tell a person what a run did to history, which an undo never rewrites."""

import os
import shlex
from collections.abc import Iterator, Mapping

from ...common.git import commit_of, lines
from ...common.text import counted
from ..snapshots.whole_tree import branch_of
from .span import Checkout

_MOST_LISTED = 20


def history_lines(heads: Mapping[str, tuple[Checkout, Checkout]], here: str) -> Iterator[str]:
    """Yield each repository's commits, and the git command that would take them back."""
    for top, (before, after) in sorted(heads.items()):
        if before == after or not after.commit or not os.path.lexists(f"{top}/.git"):
            continue
        if before.commit and not commit_of(top, f"{before.commit}^{{commit}}"):
            yield f"The repository in {top} is not the one that the run began with."
            continue
        span = f"{before.commit}..{after.commit}" if before.commit else after.commit
        commits = lines(top, "log", "--format=%h %s", span, "--")
        moved = f"gained {counted(len(commits), 'commit')}" if commits else "was moved back"
        if before.branch != after.branch:
            moved = f"went from {_name(before)} to {_name(after)}"
        yield f"HEAD {moved} in the run. Undo leaves history as it is."
        yield from (f"  {commit}" for commit in commits[:_MOST_LISTED])
        if before.commit:
            git = "git" if top == here else f"git -C {shlex.quote(top)}"
            yield from _way_back(top, git, before, after, bool(commits))


def _way_back(top: str, git: str, before: Checkout, after: Checkout, gained: bool) -> Iterator[str]:
    """A reset moves the branch that is checked out, so it is offered only for the same branch."""
    old, new = before.commit[:12], after.commit[:12]
    is_unmoved = Checkout(commit_of(top), branch_of(top)) == after
    if before.branch == after.branch and is_unmoved:
        yield f"To move this branch back, and keep the files: {git} reset {old}"
    elif before.branch == after.branch and gained:
        yield f"To take them back with new commits: {git} revert {old}..{new}"
    elif is_unmoved and before.branch and commit_of(top, before.branch):
        command = f"{git} symbolic-ref HEAD {shlex.quote(before.branch)} && {git} reset"
        yield f"To return to {_name(before)}, and keep the files: {command}"


def _name(head: Checkout) -> str:
    return head.branch.removeprefix("refs/heads/") or head.commit[:12]
