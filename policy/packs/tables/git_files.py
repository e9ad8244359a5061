"""Find the changes that a call makes inside a repository's `.git` folder."""

from __future__ import annotations

from ...fs.disk import MISSING
from ...fs.paths import within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...project import Project
    from ..activity import Activity, Change

_TEMP_FOLDERS = ("/tmp", "/var/tmp", "/private/tmp", "/private/var/folders")


def changes_in_git(activity: Activity) -> Iterator[tuple[Change, list[str]]]:
    """Yield each such change, with the names that lead from `.git` to what it changes."""
    for change in activity.changes():
        names = change.place.rstrip("/").split("/")
        lowered = [name.lower() for name in names]
        if ".git" in lowered:
            depth = lowered.index(".git") + 1
            if not _is_scratch(change, "/".join(names[:depth]), activity.project):
                yield change, lowered[depth:]


def _is_scratch(change: Change, folder: str, project: Project) -> bool:
    """Whether a `.git` was made by this same call, or belongs to a copy in a temp folder."""
    if change.access.disk.is_changed(folder) and project.disk.find(folder).kind == MISSING:
        return True
    is_ours = any(within(folder, place) for place in (*project.trees(), project.home))
    holds_ours = within(project.root, folder.rpartition("/")[0] or "/")
    return not is_ours and not holds_ours and any(within(folder, at) for at in _TEMP_FOLDERS)
