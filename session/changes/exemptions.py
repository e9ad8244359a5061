"""Changes to read-only and own files that come of ordinary work, and so do not fail a run."""

import os
from base64 import urlsafe_b64encode
from hashlib import sha256
from pathlib import Path

from ...common.git import commit_of
from ...policy.fs.disk import read_text
from .commits import blobs_in, others_blobs
from .fingerprints import is_one_of
from .snapshot import Snapshot, tree_of


def checked_out(before: Snapshot, now: Snapshot, paths: list[str]) -> set[str]:
    """The paths that git has set to what somebody else committed."""
    blobs: dict[str, set[str]] = {}
    began = dict(before.heads)
    for top, head in sorted(now.heads.items()) if paths else ():
        # For a submodule, the repository around it names the commits that it may be at.
        named = set(blobs.get(top, ()))
        if (outer := tree_of(began.keys() - {top}, top)) and began[outer]:
            named.add(commit_of(outer, f"{began[outer]}:{os.path.relpath(top, outer)}"))
        if top in began:
            blobs |= others_blobs(top, began[top], head, {*before.tips.get(top, ()), *named} - {""})
        elif head and head in named:
            blobs |= {path: {blob} for path, blob in blobs_in(top, head).items()}
            began[top] = head
    marks = now.marks
    return {path for path in paths if is_one_of(path, marks.get(path), blobs.get(path, ()))}


def is_a_packages(path: str) -> bool:
    """Whether it is a `.pth` file as an installer leaves it, or took it away.

    Many packages bring one, and so does every editable install. No hook runs them: see `-S`.
    """
    file = Path(path)
    if file.suffix != ".pth":
        return False
    if not os.path.lexists(file):
        return True
    digest = urlsafe_b64encode(sha256(os.fsencode(read_text(path))).digest()).decode().rstrip("=")
    row = f"{file.name},sha256={digest},{file.lstat().st_size}"
    records = file.parent.glob("*.dist-info/RECORD")
    return any(row in read_text(str(record)).splitlines() for record in records)
