"""Whether a git command would throw away the scope or the hook entries before they are committed.

`git status` would tell, but it runs the filters that a repository names, and the agent can write
those. So git is asked only what it has stored, and the files are compared here.
"""

from __future__ import annotations

import hashlib
import os
import subprocess
from pathlib import Path

from .....access import WRITE
from .....fs.gitignore import last_word
from .....fs.paths import join, parent, within
from .....project import LOCAL_SETTINGS_FILE, SCOPE_FILE, SETTINGS_FILE, WRAPPER_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from ...invocation import Invocation

_PATH = "/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin:/run/current-system/sw/bin"
_INSTEAD = (
    "Git would discard it, as it is not committed. Name only the paths you mean, or commit it"
    " first: git add .claude && git commit -m 'Guard the project' .claude"
)


def judge_discard(
    call: Invocation, top: str, places: list[str], kinds: Collection[str], spared: Sequence[str]
) -> None:
    """`kinds` are what the command discards within `places`: changed, untracked, ignored files.

    `spared` are patterns, as in .gitignore, that it leaves alone.
    """
    project = call.shell.project
    for tree in project.trees():
        for name in (SCOPE_FILE, SETTINGS_FILE, LOCAL_SETTINGS_FILE):
            file = join(tree, name)
            if not os.path.isfile(file) or not any(within(file, place) for place in places):
                continue
            if not within(file, top) or (tree != top and os.path.lexists(join(tree, ".git"))):
                continue  # It is in another working tree.
            relative = file[len(top) :].lstrip("/")
            if last_word(spared, relative, False) or last_word(spared, parent(relative), True):
                continue
            data = Path(file).read_bytes()
            if name == SCOPE_FILE or WRAPPER_FILE.encode() in data:
                kind = _kind(top, file, data, project.home)
                if kind == "untracked" and any(within(file, at) for at in call.shell.staged):
                    kind = "changed"
                if kind in kinds:
                    call.touch(WRITE, file, follow=False, instead=_INSTEAD)


def _kind(top: str, file: str, data: bytes, home: str) -> str:
    def git(*words: str) -> list[str]:
        environ = {"PATH": _PATH, "HOME": home, "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
        command = ["git", "-C", top, "-c", "core.fsmonitor=false", *words, "--", file]
        done = subprocess.run(command, env=environ, stdin=subprocess.DEVNULL, capture_output=True)
        return os.fsdecode(done.stdout).split()

    stored = git("ls-tree", "HEAD")[2:3]
    if not stored and not git("ls-files"):
        return "ignored" if git("check-ignore") else "untracked"
    data = os.fsencode(os.readlink(file)) if os.path.islink(file) else data
    for contents in (data, data.replace(b"\r\n", b"\n")) if stored else ():
        blob = b"blob %d\0%b" % (len(contents), contents)
        if hashlib.new("sha1" if len(stored[0]) == 40 else "sha256", blob).hexdigest() == stored[0]:
            return "committed"
    return "changed"
