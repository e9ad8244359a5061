"""Put the same calls to the model of the permission rules and to a real Claude Code.

A group is one way of starting the client: `args`, `files` to write first (JSON unless a string)
and `env`. Its calls are shell commands, or [tool, input] pairs.
"""

import json
from pathlib import Path

from hedgerow.clients.claude.permissions.load import load_permissions
from hedgerow.clients.claude.permissions.predict import answer
from hedgerow.policy.project import Project
from support import host

MEASURED = Path(__file__).with_name("measured")
BATCHES = ("fresh", "cases", "probes")
# The client puts this before each command that it has approved, so none of them really runs.
DRY = {"CLAUDE_CODE_SHELL_PREFIX": "/bin/true", "TMPDIR": "/tmp"}


def groups(batch):
    return json.loads((MEASURED / f"{batch}.json").read_text(encoding="utf-8"))["groups"]


def prepare(world, group):
    """Write the group's files, and return its arguments."""

    def as_text(value):
        return value if isinstance(value, str) else json.dumps(value)

    for name, content in world.fill(group.get("files", {})).items():
        file = world.project / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(as_text(content), encoding="utf-8")
    return [as_text(each) for each in world.fill(group["args"])]


def spelled_out(world, call):
    return world.fill(["Bash", {"command": call}] if isinstance(call, str) else call)


def ask_model(world, group, calls):
    env = {**world.env, "CLAUDE_CONFIG_DIR": str(world.home / ".claude")}
    permissions = load_permissions(Project(str(world.project), env), prepare(world, group))
    return [answer(permissions, *spelled_out(world, call), str(world.project)) for call in calls]


def ask_client(world, group, calls):
    """For each call, "runs" or "refused", and the text that the agent got."""
    args = [*prepare(world, group), "--output-format", "stream-json", "--verbose"]
    batch = [dict(zip(("name", "input"), spelled_out(world, c), strict=True)) for c in calls]
    options = {"home": world.home, "env": DRY, "launcher": _sandbox(world), "timeout": 600}
    seen = host.run(world.project, [batch], args, **options)
    assert seen["result"], seen["stderr"]
    lines = map(json.loads, seen["stdout"].splitlines())
    denied = {each["tool_use_id"] for line in lines for each in line.get("permission_denials", [])}

    def verdict(result):
        absent = "No such tool available" in result["text"]
        return "refused" if result["id"] in denied or absent else "runs"

    return [(verdict(result), result["text"]) for result in seen["tool_results"]]


def _sandbox(world):
    """Only the world can be changed. The user is not root, who is refused bypassPermissions."""
    client, home = Path(host.client_command()[-1]).parent, world.home
    mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/tmp"]
    mounts += ["--ro-bind", client, client, "--bind", home, home]
    return ["bwrap", "--unshare-user", "--uid", "1000", "--gid", "1000", *map(str, mounts)]
