"""Fire a hook entry the way Claude Code does."""

import json
import subprocess
import uuid
from collections.abc import Mapping
from dataclasses import dataclass

from ..policy.project import Project
from .entries import TIMEOUT, entries


@dataclass(frozen=True)
class Answer:
    code: int
    out: str
    reason: str

    @property
    def silent(self) -> bool:
        return self.code == 0 and not self.out


def fire(project: Project, event: str, session: str, fields: Mapping[str, object]) -> Answer:
    payload = {"session_id": session, "hook_event_name": event, "cwd": project.root, **fields}
    done = subprocess.run(
        ["/bin/sh", "-c", entries()[event]["hooks"][0]["command"]],
        input=json.dumps(payload),
        cwd=project.root,
        env={**project.environ, "CLAUDE_PROJECT_DIR": project.root},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=TIMEOUT,
    )
    return Answer(done.returncode, done.stdout, done.stderr.strip())


def ask(project: Project, session: str, tool: str, tool_input: Mapping[str, object]) -> Answer:
    """What the guard says to a call. The call itself is not made."""
    call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": f"probe_{uuid.uuid4().hex}"}
    return fire(project, "PreToolUse", session, call)
