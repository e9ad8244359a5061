"""The places that no scope has to name: the system's, Claude Code's and the guard's own."""

from __future__ import annotations

import os
import sys

from ..fs.disk import LINK
from ..fs.paths import join, parent
from ..project import LOCAL_SETTINGS_FILE, SCOPE_FILE, SETTINGS_FILE
from .path_rule import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..project import Project

OWN, SYSTEM, DEVICE, CLIENT = "own", "system", "device", "client"

SYSTEM_FOLDERS = (
    "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /opt /etc /sys /proc /snap /run/systemd/resolve"
    " /System/Library /System/Cryptexes /System/Volumes/Preboot /Library /Applications"
    " /private/etc /private/var/select /private/var/db/timezone /nix /run/current-system /gnu/store"
    " /home/linuxbrew/.linuxbrew"
)
DEVICES = (
    "/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/stdin /dev/stdout"
    " /dev/stderr /dev/fd /proc/self/fd /proc/thread-self/fd"
)
MANAGED_SETTINGS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
PACKAGE = __file__.rsplit("/", 3)[0]
PACKAGE_FOLDERS = (
    "cli",
    "clients",
    "common",
    "hooks",
    "install",
    "ledger",
    "policy",
    "refusals",
    "session",
)

SYSTEM_RULE = Rule(SYSTEM, SYSTEM_FOLDERS.split())
DEVICE_RULE = Rule(DEVICE, DEVICES.split())
PROCESS_SECRETS = [
    Rule(
        "process",
        ["/proc"],
        pattern.split("/"),
        text=f"/proc/{pattern}",
        cause="settings",
        instead="A process's environment and memory are never readable. Use the variable by name.",
    )
    for pattern in ("*/environ", "*/mem", "*/task/*/environ", "*/task/*/mem")
]


class ClientSession:
    """What places a session's own folders. A value that is absent or unfit for a path is empty."""

    __slots__ = ("id", "scratchpad", "transcript")

    def __init__(self, session_id: object, transcript: object, scratchpad: object) -> None:
        self.id = _plain_name(session_id)
        self.transcript = _absolute_path(transcript)
        self.scratchpad = _absolute_path(scratchpad)


def _plain_name(value: object) -> str:
    if isinstance(value, str) and value.replace("-", "").replace("_", "").isalnum():
        return value
    return ""


def _absolute_path(value: object) -> str:
    if isinstance(value, str) and value.startswith("/") and "\0" not in value:
        return value
    return ""


def client_folder(project: Project) -> str:
    return project.environ.get("CLAUDE_CONFIG_DIR") or join(project.home, ".claude")


def own_rule(project: Project, trees: list[str], libraries: list[str]) -> Rule:
    """Return the rule for the guard's own files, with each link on the way to one.

    They are the files that decide whether the guard runs, and what it runs.
    """
    programs = parent(sys.executable)
    files = [
        *(join(tree, name) for tree in trees for name in (SCOPE_FILE, SETTINGS_FILE)),
        *(join(tree, LOCAL_SETTINGS_FILE) for tree in trees),
        *(
            join(folder, name)
            for folder in {client_folder(project), join(project.home, ".claude")}
            for name in ("settings.json", "settings.local.json")
        ),
        *MANAGED_SETTINGS,
        parent(project.wrapper),
        project.states,
        *(join(PACKAGE, name) for name in PACKAGE_FOLDERS),
        *libraries,
        sys.executable,
        sys.executable + "._pth",
        join(parent(programs), "pyvenv.cfg"),
        *(join(programs, name) for name in ("pyvenv.cfg", "hedgerow", "ledger")),
        *(entry for entry in sys.path if entry.endswith((".zip", "lib-dynload"))),
        parent(os.__file__),
    ]
    disk = project.disk
    bases: dict[str, None] = {}
    for file in files:
        try:
            *visited, real = disk.resolve(file)
        except OSError:
            visited, real = [], file
        links = [place for place in visited if disk.node(place).kind == LINK]
        bases |= dict.fromkeys([real, *links])
    return Rule(OWN, list(bases))


def kept_runs(project: Project) -> Rule:
    """Return the rule for the kept runs of all projects.

    They hold all that another agent read, so they are not readable as the rest of the state is.
    """
    return Rule(OWN, [project.disk.real(project.states)], ["*", "runs"])


def client_rules(project: Project, session: ClientSession) -> tuple[list[Rule], list[Rule]]:
    """Return the places where Claude Code sends the model to write, and to read, in a session.

    Only folders above the agent's reach are resolved, so a link that it plants opens nothing.
    """
    real = project.disk.real
    writable = [join(real(client_folder(project)), "plans")]
    readable: list[str] = []
    if not session.id:
        return [Rule(CLIENT, writable)], []
    if session.transcript:
        folder = real(parent(session.transcript))
        writable += [join(folder, "memory"), join(folder, f"{session.id}/workflows")]
        readable.append(join(folder, session.id))
    if session.scratchpad:
        writable.append(real(session.scratchpad.rstrip("/"), follow=False))
    roots = (project.environ.get("CLAUDE_CODE_TMPDIR"), project.environ.get("TMPDIR"), "/tmp")
    temporary = [join(real(root), f"claude-{os.getuid()}") for root in roots if root]
    return (
        [Rule(CLIENT, writable), Rule(CLIENT, temporary, ["*", session.id, "scratchpad"])],
        [Rule(CLIENT, readable), Rule(CLIENT, temporary, ["*", session.id, "tasks"])],
    )
