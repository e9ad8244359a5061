"""Tell a person what a run did to history, which an undo never rewrites."""

import os
import shlex
from collections.abc import Iterator, Mapping

from ...common.git import commit_of, lines
from ...common.text import counted

_MOST_LISTED = 20


def history_lines(heads: Mapping[str, tuple[str, str]], here: str) -> Iterator[str]:
    """Yield each repository's commits, and the git command that would take them back."""
    for top, (before, after) in sorted(heads.items()):
        if before == after or not after or not os.path.lexists(f"{top}/.git"):
            continue
        git = "git" if top == here else f"git -C {shlex.quote(top)}"
        if before and not commit_of(top, f"{before}^{{commit}}"):
            yield f"The repository in {top} is not the one that the run began with."
            continue
        span = f"{before}..{after}" if before else after
        commits = lines(top, "log", "--format=%h %s", span, "--")
        gained = f"gained {counted(len(commits), 'commit')}" if commits else "was moved back"
        yield f"HEAD {gained} in the run. Undo leaves history as it is."
        yield from (f"  {commit}" for commit in commits[:_MOST_LISTED])
        if not before:
            continue
        if commit_of(top) == after:
            yield f"To move this branch back, and keep the files: {git} reset {before[:12]}"
        elif commits:
            yield f"To take them back with new commits: {git} revert {before[:12]}..{after[:12]}"
