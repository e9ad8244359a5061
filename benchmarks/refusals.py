"""The report's speed and memory.

    python benchmarks/refusals.py [--files N] [--megabytes N] [--pairs N]
    python benchmarks/refusals.py --distinct-only [--against OTHER/bin/hedgerow]

It writes result files and a stream of 1 GB to a temporary folder, checks that the report counts
them right, and exits 1 if a figure is past its limit. It needs jq.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import child_cpu_seconds, paired, peak_megabytes, seconds

HEDGEROW = str(Path(sys.executable).with_name("hedgerow"))
SCOPE = {"version": 1, "write": ["."], "closed": ["~/live", {"path": ".env", "cause": "settings"}]}
COMMANDS = [
    "cd ~/live && php metrics.php --page {}",
    ". .env && php metrics.php --row {}",
    "for p in a b; do curl -s https://example.com/$p/{}; done",
    "cd data; python3 -c 'import json; print(json.load(open(\"{}.json\")))'",
    "npm run build -- --shard {} 2>&1 | tail -20",
    "tail -n {} ~/logs/access.log",
]
USAGE = {f"{kind}_tokens": 12345 for kind in ("input", "output", "cache_read", "cache_creation")}


def result(session: str, calls: list[tuple[str, str]]) -> dict[str, object]:
    denials = [
        {"tool_name": "Bash", "tool_use_id": call, "tool_input": {"command": command}}
        for call, command in calls
    ]
    return {
        "type": "result",
        "subtype": "success",
        "is_error": False,
        "num_turns": 20,
        "result": "The page is built. " * 30,
        "session_id": session,
        "usage": USAGE,
        "permission_denials": denials,
        "uuid": str(uuid.uuid4()),
    }


def refused(chance: random.Random, variants: int) -> list[tuple[str, str]]:
    """Up to six refused calls: three a run, on average."""
    return [
        (f"toolu_{uuid.uuid4().hex}", chance.choice(COMMANDS).format(chance.randrange(variants)))
        for _ in range(chance.randrange(7))
    ]


def write_results(folder: Path, count: int, variants: int) -> int:
    folder.mkdir()
    chance, total = random.Random(1), 0
    for number in range(count):
        calls = refused(chance, variants)
        total += len(calls)
        text = json.dumps(result(str(uuid.uuid4()), calls))
        (folder / f"{1780000000 + 600 * number}.json").write_text(text)
    return total


def messages(session: str, calls: list[tuple[str, str]], ran: int) -> Iterator[dict[str, object]]:
    common = {"session_id": session, "timestamp": "2026-03-01T02:00:00.000Z"}
    yield {"type": "system", "subtype": "init", **common}
    reads = ((f"toolu_{number}", f"cat page{number}.html") for number in range(ran))
    for batch, is_error in ((reads, False), (calls, True)):
        text = "This command requires approval" if is_error else '<p class="a">{"b": 1}</p>\n' * 150
        for call, command in batch:
            use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}
            got = {
                "type": "tool_result",
                "tool_use_id": call,
                "content": text,
                "is_error": is_error,
            }
            yield {"type": "assistant", "message": {"content": [use], "usage": USAGE}, **common}
            yield {"type": "user", "message": {"content": [got]}, **common}
    yield result(session, calls)


def write_stream(file: Path, size: int, ran: int, between: str) -> int:
    """Runs of `ran` calls each, one after another, until the file has `size` bytes."""
    chance, total = random.Random(2), 0
    with file.open("w") as stream:
        while stream.tell() < size:
            calls = refused(chance, 100)
            total += len(calls)
            stream.writelines(
                json.dumps(m) + between for m in messages(str(uuid.uuid4()), calls, ran)
            )
    return total


def report(path: Path, expected: int, program: str = HEDGEROW) -> Callable[[], None]:
    def run() -> None:
        done = subprocess.run(
            [program, "refusals", "--json", path], capture_output=True, check=True
        )
        if f'"refusals": {expected},'.encode() not in done.stdout[:100]:
            sys.exit(f"{path} was miscounted")  # A quick failure is not quick work.

    return run


def measure_files(folder: Path, count: int, variants: int, pairs: int) -> bool:
    ours = report(folder, write_results(folder, count, variants))
    jq = ["jq", ".permission_denials | length", *sorted(os.listdir(folder))]
    took: list[float] = []
    ratio = paired(
        f"{count:,} result files, {variants * len(COMMANDS):,} possible commands / jq",
        lambda: took.append(seconds(ours)),
        lambda: subprocess.run(jq, cwd=folder, stdout=subprocess.DEVNULL, check=True),
        pairs,
    )
    return ratio <= 3 or statistics.median(took) < 3


def measure_distinct(folder: Path, count: int, pairs: int, other: str | None) -> bool:
    """Each distinct command is parsed and judged, so the baseline is another release, not jq."""
    refusals = write_results(folder, count, 10**9)
    label, ours = f"{count:,} result files, all commands distinct", report(folder, refusals)
    took: list[float] = []
    cpu = [child_cpu_seconds(lambda: took.append(seconds(ours))) for _ in range(pairs)]
    print(f"{label}: {statistics.median(took):.1f} s, {statistics.median(cpu):.1f} s of CPU")
    if other:
        paired(f"{label} / {other}", ours, report(folder, refusals, other), pairs)
    return statistics.median(took) <= 8 * count / 10_000


def measure_stream(label: str, file: Path, size: int, ran: int, between: str) -> bool:
    took = seconds(report(file, write_stream(file, size, ran, between)))
    memory = peak_megabytes([HEDGEROW, "refusals", "--json", str(file)])
    print(f"{file.stat().st_size / 1e6:,.0f} MB, {label}: {memory:.0f} MB, {took:.1f} s")
    return memory < 200


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--pairs", type=int, default=5)
    parser.add_argument("--distinct-only", action="store_true")
    parser.add_argument("--against", type=os.path.abspath, help="Another release's command.")
    options = parser.parse_args()
    size = options.megabytes * 10**6
    with tempfile.TemporaryDirectory(prefix="hedgerow-refusals-") as top:
        home = Path(top)
        (home / "site/.claude").mkdir(parents=True)
        (home / "site/.claude/scope.json").write_text(json.dumps(SCOPE))
        os.chdir(home / "site")
        os.environ.update(HOME=top, XDG_STATE_HOME=top, CLAUDE_CONFIG_DIR=top)
        stream = home / "stream.jsonl"
        distinct = measure_distinct(home / "all", options.files, options.pairs, options.against)
        if options.distinct_only:
            return 0 if distinct else 1
        passed = [
            distinct,
            measure_files(home / "few", options.files, 2, options.pairs),
            measure_files(home / "repeated", options.files, 200, options.pairs),
            measure_stream("a stream of one run", stream, size, size // 5200, "\n"),
            measure_stream("a stream of short runs", stream, size, 10, "\n"),
            measure_stream("short runs on one line", stream, size, 10, ","),
        ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
