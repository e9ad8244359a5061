"""Ask git about a repository that the agent can write.

Its configuration can name programs: filters, a file monitor, hooks, a pager, a signature checker,
and a transport for fetching missing objects. So only commands that never read a working file are
used, and the rest of those are switched off from outside.
"""

import os
import shutil
import subprocess

SECONDS = 60
_SETTINGS = ("core.fsmonitor=false", "core.hooksPath=/dev/null", "log.showSignature=false")
_VARIABLES = {
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
}


def git(top: str, *args: str, stdin: str = "") -> str | None:
    """The output of a command in the working tree `top`, or None if it fails or git is missing."""
    # The system's comes first, since PATH often holds a folder of the project.
    program = shutil.which("git", path=os.defpath) or shutil.which("git")
    if program is None:
        return None
    options = [word for setting in _SETTINGS for word in ("-c", setting)]
    environ = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            [program, "--no-pager", f"--git-dir={top}/.git", f"--work-tree={top}", *options, *args],
            input=os.fsencode(stdin),
            cwd=top,
            env=environ | _VARIABLES,
            capture_output=True,
            timeout=SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else os.fsdecode(done.stdout)


def lines(top: str, *args: str, stdin: str = "") -> list[str]:
    return (git(top, *args, stdin=stdin) or "").split("\n")[:-1]


def commit_of(top: str, name: str = "HEAD") -> str:
    """Empty if there is no such commit, as in a new repository."""
    return "".join(lines(top, "rev-parse", "--verify", "--quiet", name))
