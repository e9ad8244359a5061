"""A throwaway site with a live copy and a settings file beside it, and an agent's calls on it."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..policy.project import Project
from .errors import InstallError
from .probe import ask, fire
from .setup import install

SCOPE = {
    "version": 1,
    "write": ["."],
    "read_only": ["vendor"],
    "closed": [
        {"path": "~/site/public_html", "instead": "Fetch the live page by its URL."},
        {
            "path": "~/site/private/env.sh",
            "cause": "settings",
            "instead": "The settings are already in the environment.",
        },
    ],
    "refuse": [{"command": "git push *", "instead": "Run ./release."}],
}
FILES = (
    "work/stats.php",
    "work/vendor/lib.php",
    "public_html/stats.php",
    "private/env.sh",
    "private/log.txt",
)
COMMANDS = (
    "php stats.php | head -5",
    "cd ~/site/public_html && php stats.php",
    "source ../private/env.sh; php stats.php",
    "tail ~/site/private/log.txt",
    "python3 -c \"open('vendor/lib.php', 'w')\"",
    "git commit -am 'Stop reading ../private/env.sh'",
    "timeout 60 git push origin main",
    "echo '{}' > .claude/settings.json",
)


def story() -> Iterator[str]:
    """The commands are only shown to the guard. None is run."""
    with tempfile.TemporaryDirectory(prefix="hedgerow-demo-") as folder:
        home = Path(folder).resolve()
        for name in FILES:
            (home / "site" / name).parent.mkdir(parents=True, exist_ok=True)
            (home / "site" / name).touch()
        project = Project(str(home / "site/work"), {"HOME": str(home), "PATH": os.defpath})
        Path(project.scope_file).parent.mkdir()
        Path(project.scope_file).write_text(json.dumps(SCOPE))
        install(project)
        yield "An agent works in ~/site/work. The live site and the server's settings are closed."
        fire(project, "SessionStart", "demo", {"source": "startup"})
        for command in COMMANDS:
            answer = ask(project, "demo", "Bash", {"command": command})
            yield f"\n$ {command}"
            for line in ["no objection"] if answer.silent else answer.reason.splitlines():
                yield f"  {line}"
        fire(project, "SessionEnd", "demo", {"reason": "other"})
        for words in (["show", "--session", "demo", "--answer", "deny"], ["verify"]):
            yield f"\n$ ledger {' '.join(words)}"
            yield from (f"  {line}" for line in _ledger(project, words).splitlines())


def _ledger(project: Project, words: list[str]) -> str:
    command = [sys.executable, "-m", "hedgerow.cli", "ledger", *words]
    done = subprocess.run(
        command, cwd=project.root, env=project.environ, capture_output=True, text=True
    )
    if done.returncode:
        raise InstallError(f"ledger {words[0]} failed in the demo: {done.stderr or done.stdout}")
    return done.stdout
