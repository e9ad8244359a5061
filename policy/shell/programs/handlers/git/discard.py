"""git's subcommands that rewrite or remove working files, and so may throw work away."""

from __future__ import annotations

from .....access import CHANGED, DELETE, IGNORED, UNTRACKED, WRITE
from .....fs.disk import FOLDER, MISSING
from .commands import tree_top
from .pathspecs import places_of, unignored, with_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ...invocation import Invocation


def remove(call: Invocation) -> None:
    if not call.given.has("--cached", "-n", "--dry-run"):
        for path in with_matches(call, call.given.operands):
            call.touch(DELETE, path, follow=False, walk=unignored(call, path))


def checkout(call: Invocation) -> None:
    given, restores = call.given, call.words[0] == "restore"
    if given.has("-S", "--staged") and not given.has("-W", "--worktree"):
        return
    named = [
        word for word in given.operands if restores or call.find(word, follow=False).kind != MISSING
    ]
    paths = named if given.after_dashes is None else given.after_dashes
    _rewrite(call, paths)
    if paths or given.has("-f", "--force"):
        _discard(call, paths, CHANGED)


def switch(call: Invocation) -> None:
    if call.given.has("-f", "--force", "--discard-changes"):
        _discard(call, [], CHANGED)


def reset(call: Invocation) -> None:
    if call.given.has("--hard"):
        _discard(call, [], CHANGED)


def stash(call: Invocation) -> None:
    given = call.given
    operands = given.operands
    action = operands[0] if operands and operands != given.after_dashes else "push"
    if action in ("push", "save"):
        paths = given.after_dashes or (operands[1:] if action == "push" else [])
        _rewrite(call, paths)
        kinds = [CHANGED]
        if given.has("-a", "--all"):
            kinds += [UNTRACKED, IGNORED]
        elif given.has("-u", "--include-untracked"):
            kinds.append(UNTRACKED)
        _discard(call, paths, *kinds)


def clean(call: Invocation) -> None:
    given = call.given
    if not given.has("-n", "--dry-run"):
        for path in given.operands:
            call.touch(DELETE, path, follow=call.find(path, follow=False).kind == FOLDER)
        kinds = [] if given.has("-X") else [UNTRACKED]
        if given.has("-x", "-X"):
            kinds.append(IGNORED)
        _discard(call, given.operands or ["."], *kinds, spared=given.all("-e", "--exclude"))


def _rewrite(call: Invocation, paths: list[str]) -> None:
    """Judge each part of the tree that is named. The whole tree is git's own business."""
    for path in with_matches(call, paths):
        if call.real(path) not in (tree_top(call), call.shell.project.root) and path[:1] != ":":
            call.touch(WRITE, path, follow=False, walk=unignored(call, path))


def _discard(call: Invocation, paths: list[str], *kinds: str, spared: Sequence[str] = ()) -> None:
    """Record that files of these kinds are lost. Which they are is asked of git later."""
    if top := tree_top(call):
        from .....effects import Discard

        effects = call.shell.effects
        discard = Discard(
            top,
            places_of(call, paths),
            list(kinds),
            spared=list(spared),
            staged=call.shell.staged,
            disk=call.state.disk,
            position=len(effects.accesses),
        )
        effects.discards.append(discard)
