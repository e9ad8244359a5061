"""Ask git about a repository that the agent can write.

Its configuration can name programs: filters, a file monitor, hooks, a pager, a signature checker,
and a transport for fetching missing objects. So only commands that never read a working file are
used, and the rest of those are switched off from outside.
"""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Collection, Mapping

SECONDS = 60
# Searched before PATH, which often holds a folder of the project.
_SYSTEM_PATH = "/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin:/run/current-system/sw/bin"
_SETTINGS = ("core.fsmonitor=false", "core.hooksPath=/dev/null", "log.showSignature=false")
_VARIABLES = {
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
}


def run_git(top: str, *args: str, environ: Mapping[str, str], stdin: str = "") -> str | None:
    """The output of a command in the working tree `top`, or None if it fails.

    Git gets `environ` without its own variables. Raises OSError if git is missing, and
    TimeoutExpired if it is too slow.
    """
    kept = {name: value for name, value in environ.items() if not name.startswith("GIT_")}
    path = kept.setdefault("PATH", _SYSTEM_PATH)
    program = shutil.which("git", path=_SYSTEM_PATH) or shutil.which("git", path=path)
    if program is None:
        raise FileNotFoundError("git is not installed")
    options = [word for setting in _SETTINGS for word in ("-c", setting)]
    done = subprocess.run(
        [program, "--no-pager", f"--git-dir={top}/.git", f"--work-tree={top}", *options, *args],
        input=os.fsencode(stdin),
        cwd=top,
        env=kept | _VARIABLES,
        capture_output=True,
        timeout=SECONDS,
    )
    return None if done.returncode else os.fsdecode(done.stdout)


def git(top: str, *args: str, stdin: str = "") -> str | None:
    """As `run_git` in our own environment, but None also if git is missing or too slow."""
    try:
        return run_git(top, *args, environ=os.environ, stdin=stdin)
    except (OSError, subprocess.TimeoutExpired):
        return None


def lines(top: str, *args: str, stdin: str = "") -> list[str]:
    return (git(top, *args, stdin=stdin) or "").split("\n")[:-1]


def commit_of(top: str, name: str = "HEAD") -> str:
    """The id of a commit. It is empty if there is none, as in a new repository."""
    return "".join(lines(top, "rev-parse", "--verify", "--quiet", name))


def blob_id(data: bytes, algorithm: str = "sha1") -> str:
    """The id under which git would store these contents."""
    digest = hashlib.new(algorithm, b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def is_checkout_of(data: bytes, blobs: Collection[str]) -> bool:
    """Whether a file holds one of these blobs, perhaps with the CRLF that a checkout may give."""
    forms = (data, data.replace(b"\r\n", b"\n"))
    return any(blob_id(form, name) in blobs for form in forms for name in ("sha1", "sha256"))
