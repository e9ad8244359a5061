"""The time and memory of the per-call hooks, against an interpreter that does nothing.

    python benchmarks/hooks.py [--pairs N]

Each hook is started as Claude Code starts it: the settings entry, through /bin/sh, with the ledger
append included. The scope is the starter. Exit 1 if a figure is past its limit.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import paired, peak_megabytes

from hedgerow.ledger.read import entries

BARE = f"{sys.executable} -I -S -c pass || exit 2"
COMMANDS = [
    "git status --short",
    "ls -la src",
    "cat src/app.py | head -40",
    "pytest -q tests/test_orders.py -k refund 2>&1 | tail -20",
    "grep -rn 'def authenticate' src --include='*.py' | head",
    "git add -A && git commit -m \"$(cat <<'EOF'\nRefresh the token early\nEOF\n)\"",
    "cd src && npm run build && ls -la dist",
    "sed -n 1,80p src/app.py",
    "for f in src/*.py; do wc -l $f; done",
    "find . -name '*.py' | xargs wc -l",
]
LARGE = {
    "1 MB heredoc": (
        0,
        "cat > notes.txt <<EOF\n" + "Prose about ../x and $HOME.\n" * 37_500 + "EOF",
    ),
    "brace bomb": (2, "echo " + "{a,b,c,d}" * 40),
    "10,000 nested substitutions": (2, "echo " + "$(" * 10_000 + "ls" + ")" * 10_000),
}
Payload = dict[str, object]


class Site:
    def __init__(self, home: Path, pairs: int) -> None:
        self.pairs, self.project, self.numbers = pairs, home / "site", itertools.count()
        (self.project / "src").mkdir(parents=True)
        (self.project / "src/app.py").touch()
        self.env = {"HOME": str(home), "PATH": os.defpath, "CLAUDE_PROJECT_DIR": str(self.project)}
        for argv in (
            ["git", "init", "-q"],
            [Path(sys.executable).with_name("hedgerow"), "install"],
        ):
            subprocess.run(argv, cwd=self.project, env=self.env, check=True, capture_output=True)
        hooks = json.loads((self.project / ".claude/settings.json").read_text())["hooks"]
        self.entry = {event: groups[0]["hooks"][0]["command"] for event, groups in hooks.items()}
        (self.state,) = map(str, home.glob(".local/state/hedgerow/site-*"))

    def call(self, tool: str, **tool_input: str) -> Payload:
        names = {"session_id": "s", "tool_use_id": f"toolu_{next(self.numbers)}"}
        return {**names, "cwd": str(self.project), "tool_name": tool, "tool_input": tool_input}

    def fire(self, command: str, payload: Payload, code: int = 0) -> None:
        data = json.dumps(payload).encode()
        argv = ["/bin/sh", "-c", command]
        if subprocess.run(argv, input=data, env=self.env, capture_output=True).returncode != code:
            sys.exit(f"a hook gave the wrong answer to {data[:200]!r}")

    def ratio(self, label: str, event: str, make: Callable[[], Payload], writes: int = 1) -> float:
        before = sum(1 for _ in entries(self.state))
        found = paired(
            label,
            lambda: self.fire(self.entry[event], make()),
            lambda: self.fire(BARE, self.call("Bash")),
            self.pairs,
        )
        # A quick failure is not quick work.
        if sum(1 for _ in entries(self.state)) != before + self.pairs * writes:
            sys.exit(f"{event} did not record what it should")
        return found


def guard(site: Site) -> bool:
    commands = itertools.cycle(COMMANDS)
    file = str(site.project / "src/app.py")
    read = site.ratio("Read", "PreToolUse", lambda: site.call("Read", file_path=file))
    bash = site.ratio("Bash", "PreToolUse", lambda: site.call("Bash", command=next(commands)))
    argv = ["/bin/sh", "-c", site.entry["PreToolUse"]]
    calls = (json.dumps(site.call("Bash", command=command)).encode() for command in COMMANDS)
    memory = max(peak_megabytes(argv, call, site.env) for call in calls)
    print(f"peak memory: {memory:.1f} MB")
    for label, (code, command) in LARGE.items():
        call = site.call("Bash", command=command)
        paired(
            f"{label}, {'refused' if code else 'passed'}",
            lambda call=call, code=code: site.fire(site.entry["PreToolUse"], call, code),
            lambda call=call: site.fire(BARE, call),
            5,
        )
    return read <= 1.8 and bash <= 2.2 and memory < 20


def recording(site: Site) -> bool:
    def refused() -> Payload:
        call = site.call("Bash", command="make")
        return call | {"tool_calls": [call | {"tool_response": "This command requires approval"}]}

    ran = site.call("Bash", command="make") | {"tool_response": "ok"}
    batch = {**ran, "tool_calls": [ran]}
    ratios = [
        site.ratio("PostToolUse", "PostToolUse", lambda: ran),
        site.ratio("PostToolUseFailure", "PostToolUseFailure", lambda: ran),
        site.ratio("PostToolBatch, a call that ran", "PostToolBatch", lambda: batch, 0),
    ]
    # Not held to the limit: it waits for the disk.
    site.ratio("PostToolBatch, a refusal", "PostToolBatch", refused)
    return max(ratios) <= 1.8


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=200)
    pairs = parser.parse_args().pairs
    with tempfile.TemporaryDirectory(prefix="hedgerow-hooks-") as home:
        site = Site(Path(home).resolve(), pairs)
        return 0 if all([guard(site), recording(site)]) else 1


if __name__ == "__main__":
    sys.exit(main())
