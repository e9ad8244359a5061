"""How long `hedgerow runs` takes over a long history, beside `sha256sum` of its ledger.

    python benchmarks/runs.py [--runs N] [--days N] [--pairs N]

It builds 10,000 runs over 70 days in a temporary folder, each with 52 ledger entries and a kept
file of 100 kB (about 1.3 GB in all), and exits 1 if the last week takes longer than the hash.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta, timezone
from pathlib import Path
from unittest.mock import patch

from measure import paired, peak_megabytes

from hedgerow.ledger import layout
from hedgerow.ledger.append import Writer
from hedgerow.ledger.entries import outcome_fields
from hedgerow.policy.project import Project
from ledger import fields, payload

CHANGED = {"files": 2, "commits": 1, "paths": ["a.py", "b.py"], "added": 1, "deleted": 0}


def json_lines(*records: object) -> str:
    return "".join(f"{json.dumps(record)}\n" for record in records)


def build(state: str, count: int, days: int) -> None:
    """Each run has a start, 24 calls with outcomes, a refused call, a verdict and an end."""
    calls = [(fields(call), outcome_fields(call, "web", "ran")) for call in map(payload, range(24))]
    entries = [pair for call, outcome in calls for pair in (("call", call), ("outcome", outcome))]
    entries.append(("call", fields(payload(24)) | {"answer": "deny"}))
    entries += [("verdict", {"verdict": "passed", "changed": CHANGED}), ("session-end", {})]
    output = {"type": "user", "message": {"content": [{"content": "A line of output.\n" * 210}]}}
    stream = json_lines(*[output] * 25, {"type": "result", "result": "ok", "total_cost_usd": 0.4})
    end = json_lines({"type": "hedgerow_end", "verdict": "passed", "changed": CHANGED, "exit": 0})
    os.makedirs(f"{state}/runs")
    for number in range(count):
        began = datetime.now(timezone.utc) - timedelta(days=days * (1 - number / count))
        time, run_id = f"{began:%Y-%m-%dT%H:%M:%S}.000Z", f"{number:08x}"
        names = {"agent": "web", "session": f"{run_id}-b49a-46b6-bf7e-04ca7e2ba981"}
        with patch("hedgerow.ledger.format.now", lambda time=time: time), Writer(state) as writer:
            writer.add("session-start", names | {"source": "startup", "run_id": run_id})
            for kind, entry in entries:
                writer.add(kind, entry | names)
        header = json_lines({"type": "hedgerow_run", "v": 1, "started": time, "id": run_id})
        Path(f"{state}/runs/{began:%Y%m%dT%H%M%S}Z-{run_id}.jsonl").write_text(
            header + stream + end
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--days", type=int, default=70)
    parser.add_argument("--pairs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="hedgerow-runs-") as home:
        env = {"HOME": home}
        state = Project(home, env).state
        build(state, options.runs, options.days)
        everything = [str(Path(sys.executable).with_name("hedgerow")), "runs", "--all"]
        week = [*everything, "--since", "7d"]
        digest = ["sha256sum", *layout.segments(state).values()]

        def run(argv: list[str]) -> bytes:
            path = {"PATH": os.environ["PATH"]}
            return subprocess.run(argv, env=env | path, stdout=subprocess.PIPE, check=True).stdout

        print(run(week).decode().splitlines()[-2], f"{peak_megabytes(week, env=env):.0f} MB")
        paired("every run / sha256sum", lambda: run(everything), lambda: run(digest), options.pairs)
        ratio = paired("a week / sha256sum", lambda: run(week), lambda: run(digest), options.pairs)
    return 0 if ratio <= 1 else 1


if __name__ == "__main__":
    sys.exit(main())
