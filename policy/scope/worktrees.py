"""Find a repository's git worktrees by reading `.git`, without starting git.

A worktree of a project gets the project's scope. The agent can write the files that make one, so
a worktree counts only if it and its record in the repository each name the other.
"""

from __future__ import annotations

from ..fs.disk import FILE, read_text, repository
from ..fs.paths import join, parent, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..fs.disk import Disk


def linked_worktrees(disk: Disk, top: str) -> list[str]:
    """Return the linked worktrees of the repository that is checked out at `top`."""
    git_folder = _pointed_at(disk, join(top, ".git"))
    is_linked = bool(git_folder) and _worktree_of(disk, git_folder) == top
    if is_linked:
        records = parent(git_folder)
    else:
        records = join(git_folder or join(top, ".git"), "worktrees")
    found = (_worktree_of(disk, f"{records}/{name}") for name in disk.children(records))
    trees = [tree for tree in found if tree]
    if git_folder and not is_linked:
        # A git folder that does not name `top` may be anyone's, so it opens nothing outside.
        return [tree for tree in trees if within(tree, top)]
    return trees


def in_main_tree(disk: Disk, folder: str, is_guarded: Callable[[str], bool]) -> str | None:
    """Return the project that a folder in a linked worktree stands for. None if it is in none."""
    top = repository(disk, folder)
    if top is None:
        return None
    record = _pointed_at(disk, join(top, ".git"))
    if _worktree_of(disk, record) != top:
        return None
    below = folder[len(top) :]
    main = record.rpartition("/.git/worktrees/")[0]
    if "/.git/worktrees/" in record and is_guarded(main + below):
        return main + below
    # A submodule's record does not name its main tree, and a bare repository has none.
    around = folder.rpartition("/.claude/worktrees/")[0] or "/"
    for tree in (around, *linked_worktrees(disk, top)):
        if is_guarded(tree + below) and top in linked_worktrees(disk, tree):
            return tree + below
    return main + below if main else None


def _worktree_of(disk: Disk, record: str) -> str | None:
    """Return the worktree of a record in `.git/worktrees`, provided that each names the other."""
    marker = _pointed_at(disk, f"{record}/gitdir")
    if marker and _pointed_at(disk, marker) == record:
        return parent(marker)
    return None


def _pointed_at(disk: Disk, file: str) -> str:
    """Return the resolved path that a `.git` or `gitdir` file holds, or "" if it holds none."""
    if disk.find(file, follow=False).kind != FILE:
        return ""
    target = read_text(file).removeprefix("gitdir: ").rstrip("\r\n")
    if not target or "\0" in target:
        return ""
    return disk.real(target, parent(file))
