"""Would a change of settings take our hooks away from the session that is running?

All the settings are judged, not the one file that changed. A blocked change stays on the disk, and
Claude Code loads it together with the next change that is let through, to whichever file.
"""

import json
from collections.abc import Mapping
from hashlib import sha256

from ..clients.claude.hook_entries import entries
from ..clients.claude.parent_process import client_args
from ..clients.claude.wiring import PREFIX_VARIABLE, Wiring
from ..ledger.append import append
from ..ledger.entries import PATH_LIMIT, name
from ..policy.project import Project
from .changes.baseline import Store

# They decide whether a hook runs, and whose scope and which state it then uses.
_STEERING = (
    f"{PREFIX_VARIABLE} HOME XDG_STATE_HOME CLAUDE_PROJECT_DIR SHELLOPTS LD_PRELOAD LD_AUDIT"
    " DYLD_INSERT_LIBRARIES"
)


def supports(project: Project) -> list[str]:
    """What our hooks stand on now: each entry and variable with a digest, and each fault."""
    wiring = _wiring(project)
    variables = (_digest(*each) for each in _steering(wiring).items())
    return [*_entries(wiring), *variables, *(finding.message for finding in wiring.off())]


def objection(project: Project, agent: str | None, payload: Mapping[str, object]) -> str | None:
    """Why the change must stay out of the session, if it must. That is recorded."""
    session, file = name(payload.get("session_id")), payload.get("file_path")
    kept = Store(project, agent, session).read()
    reason = _harm(project, kept[0].wiring if kept else None)
    if reason:
        fields = {
            "agent": name(agent),
            "session": session,
            "source": name(payload.get("source")),
            "file": file[:PATH_LIMIT] if isinstance(file, str) else None,
            "why": reason[:1000],
        }
        append(project.state, "config-blocked", {**fields}, sync=True)
        return f"{reason} The file stays changed: undo that, or the next session is unguarded."
    return None


def _harm(project: Project, before: list[str] | None) -> str | None:
    wiring = _wiring(project)
    for finding in wiring.off():
        if finding.message not in (before or ()):
            return finding.message
    now, wanted = _entries(wiring), entries()
    for event, group in wanted.items():
        # An entry may stay as it was, or be brought up to date.
        was = [each for each in before or () if each.startswith(f"{event} ")]
        fine = {*was, _digest(event, group.get("matcher", ""), group["hooks"][0])}
        present = {each for each in now if each.startswith(f"{event} ")}
        # Of two entries with one command only one runs, so an altered copy is no better.
        if not present <= fine or (not present and (was or before is None)):
            ignored = "".join(f" {source.problem}" for source in wiring.sources if source.problem)
            return f"hedgerow's {event} entry would be {'altered' if present else 'gone'}.{ignored}"
    for variable, value in _steering(wiring).items():
        known = value == project.environ.get(variable, "")
        if not known and _digest(variable, value) not in (before or ()):
            return f'"env" would change {variable}, on which hedgerow\'s hooks depend.'
    return None


def _wiring(project: Project) -> Wiring:
    return Wiring(project, client_args(project.environ))


def _entries(wiring: Wiring) -> list[str]:
    return [_digest(e, hook.matcher, hook.keys) for e in entries() for hook in wiring.ours(e)]


def _steering(wiring: Wiring) -> dict[str, str]:
    named = _STEERING.split()
    return {k: v for k, v in wiring.environ.items() if k in named or k.startswith("HEDGEROW_")}


def _digest(subject: str, *values: object) -> str:
    return f"{subject} {sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]}"
