"""The ledger's speed and memory, as ratios of runs made side by side.

    python benchmarks/ledger.py [--entries N] [--pairs N]

It builds a ledger of a million entries (about 430 MB) in a temporary folder, through the real
writer, and exits 1 if a figure is past its limit.
"""

import argparse
import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from hedgerow.ledger import layout
from hedgerow.ledger.ahead import MOST_WORKERS
from hedgerow.ledger.append import Writer, append
from hedgerow.ledger.checkpoint import checkpoint
from hedgerow.ledger.entries import call_fields, outcome_fields
from hedgerow.ledger.read import entries

COMMANDS = [
    "git status --short",
    "pytest -q tests/test_orders.py -k refund 2>&1 | tail -20",
    "grep -rn 'def authenticate' src --include='*.py' | head",
    'git commit -m "Refresh the token before it expires\n\nA key that is near its end fails."',
    "cd web && npm run build && ls -la dist",
]


def payload(number: int) -> dict[str, object]:
    return {
        "session_id": f"{number // 1000:08x}-b49a-46b6-bf7e-04ca7e2ba981",
        "tool_use_id": f"toolu_01{number:022d}",
        "cwd": "/home/dev/site/work",
        "tool_name": "Bash",
        "tool_input": {"command": random.Random(number).choice(COMMANDS)},
    }


def fields(call: dict[str, object]) -> dict[str, object]:
    policy = "9f" * 32
    return call_fields(call, "web", answer="silent", rule=None, policy=policy, paths=[], extra={})


def build(state: str, count: int) -> None:
    """Calls and their outcomes in turn, with a checkpoint after every thousand entries."""
    calls = [payload(number) for number in range(500)]
    session = [(fields(call), outcome_fields(call, "web", "ran")) for call in calls]
    for _ in range(count // 1000):
        with Writer(state) as writer:
            for call, outcome in session:
                writer.add("call", call)
                writer.add("outcome", outcome)
        checkpoint(state)


def seconds(work: Callable[[], object]) -> float:
    begun = time.perf_counter()
    work()
    return time.perf_counter() - begun


def peak_megabytes(argv: list[str]) -> float:
    """Run a program, which must succeed. The figure is that of its largest process."""
    process = subprocess.Popen(argv, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{argv[0]} failed")
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def paired(label: str, ours: Callable[[], object], base: Callable[[], object], pairs: int) -> float:
    times = [(seconds(ours), seconds(base)) for _ in range(pairs)]
    ratio = statistics.median(a / b for a, b in times)
    medians = (statistics.median(column) * 1000 for column in zip(*times, strict=True))
    print("{}: {:.2f}x ({:.3f} ms against {:.3f} ms)".format(label, ratio, *medians))
    return ratio


def measure_ledger(folder: str, count: int, pairs: int) -> bool:
    full, empty = tempfile.mkdtemp(dir=folder), tempfile.mkdtemp(dir=folder)
    build(full, count)
    segments = list(layout.segments(full).values())
    size = sum(map(os.path.getsize, segments))
    print(f"{count:,} entries, {size / 1e6:.0f} MB in {len(segments)} segments")

    verify = [str(Path(sys.executable).with_name("ledger")), "verify", "--state", full]
    digest = ["sha256sum"] if shutil.which("sha256sum") else ["shasum", "-a", "256"]
    memory = peak_megabytes(verify)
    processes = 1 + min(os.cpu_count() or 1, MOST_WORKERS)
    print(f"verify: {memory:.0f} MB in the largest of {processes} processes")
    checking = paired(
        f"verify / {digest[0]}",
        lambda: peak_megabytes(verify),
        lambda: peak_megabytes(digest + segments),
        pairs,
    )
    call = payload(3)
    appending = paired(
        "mask and append, full ledger / empty one",
        lambda: append(full, "call", fields(call)),
        lambda: append(empty, "call", fields(call)),
        1000,
    )
    return checking <= 1.0 and memory < 100 and appending <= 1.1


def measure_hooks(folder: str) -> bool:
    """Time each recording hook as Claude Code starts it, against an interpreter doing nothing."""
    home = Path(folder, "home")
    project = home / "site"
    project.mkdir(parents=True)
    env = {"HOME": str(home), "PATH": os.defpath, "CLAUDE_PROJECT_DIR": str(project)}
    install = [str(Path(sys.executable).with_name("hedgerow")), "install"]
    subprocess.run(install, cwd=project, env=env, check=True, stdout=subprocess.DEVNULL)
    hooks = json.loads((project / ".claude/settings.json").read_text())["hooks"]
    (state,) = map(str, home.glob(".local/state/hedgerow/*"))
    numbers = itertools.count()

    def shell(command: str, event: dict[str, object]) -> None:
        data = json.dumps(event).encode()
        subprocess.run(["/bin/sh", "-c", command], input=data, env=env, check=True)

    def ratio(label: str, event: str, make: Callable[[], dict[str, object]], writes: int) -> float:
        command, before = hooks[event][0]["hooks"][0]["command"], len(list(entries(state)))
        bare = f"{sys.executable} -I -S -c pass || exit 2"
        found = paired(label, lambda: shell(command, make()), lambda: shell(bare, make()), 100)
        if len(list(entries(state))) != before + 100 * writes:
            sys.exit(f"{event} did not record what it should")  # a quick failure is not quick work
        return found

    def refused() -> dict[str, object]:
        call = payload(next(numbers)) | {"tool_response": "This command requires approval"}
        return call | {"tool_calls": [call]}

    ran = payload(999) | {"tool_response": "ok"}
    ratios = [
        ratio("PostToolUse", "PostToolUse", lambda: ran, 1),
        ratio("PostToolUseFailure", "PostToolUseFailure", lambda: ran, 1),
        ratio(
            "PostToolBatch, a call that ran",
            "PostToolBatch",
            lambda: {**ran, "tool_calls": [ran]},
            0,
        ),
    ]
    # Not held to the limit: it waits for the disk.
    ratio("PostToolBatch, a refusal", "PostToolBatch", refused, 1)
    return max(ratios) <= 1.8


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=1_000_000)
    parser.add_argument("--pairs", type=int, default=7)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="hedgerow-ledger-") as folder:
        passed = [measure_hooks(folder), measure_ledger(folder, options.entries, options.pairs)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
