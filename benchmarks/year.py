"""What a year of use does to `ledger verify`, and to the hooks of one more session.

    python benchmarks/year.py [--sessions N] [--meanwhile N] [--pairs N]

It builds 10,000 sessions of 52 entries, each with its checkpoint (about 250 MB), in a temporary
folder, and exits 1 if a figure is past its limit. Times are CPU times on one core.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

from measure import child_cpu_seconds, paired, peak_megabytes

from hedgerow.ledger import layout
from hedgerow.ledger.append import Writer
from hedgerow.ledger.checkpoint import checkpoint
from hedgerow.ledger.entries import outcome_fields, session_fields
from hedgerow.policy.project import Project
from ledger import fields, payload

BIN = Path(sys.executable).parent
GIT = "git -c user.name=a -c user.email=a@example.invalid"
HOOKS = ("session-start", "stop", "session-end")
MEANWHILE = 2020  # Sessions, which make 105,040 entries.
CHANGED = {"files": 2, "commits": 1, "paths": ["a.py", "b.py"], "added": 1, "deleted": 0}


def add_sessions(state: str, count: int) -> None:
    """Each has a start, 24 calls with outcomes, a refused call, a verdict and an end."""
    calls = [payload(number) for number in range(24)]
    entries = [("session-start", session_fields(calls[0] | {"source": "startup"}, "web", "source"))]
    for call in calls:
        entries += [("call", fields(call)), ("outcome", outcome_fields(call, "web", "ran"))]
    entries.append(("call", fields(payload(24)) | {"answer": "deny", "rule": "closed[0]"}))
    entries.append(("verdict", {"verdict": "passed", "why": "1 check passed", "changed": CHANGED}))
    entries.append(("session-end", session_fields(calls[0] | {"reason": "other"}, "web", "reason")))
    with patch("os.fsync"):
        for _ in range(count):
            names = {"agent": "web", "session": os.urandom(18).hex()}
            with Writer(state) as writer:
                for kind, entry in entries:
                    writer.add(kind, entry | names)
            checkpoint(state)


class Site:
    """A small guarded repository, with a home folder of its own."""

    def __init__(self, folder: str) -> None:
        home = os.path.realpath(tempfile.mkdtemp(dir=folder))
        self.root = f"{home}/site"
        os.mkdir(self.root)
        self.env = {"HOME": home, "PATH": f"{BIN}:/usr/bin:/bin", "CLAUDE_PROJECT_DIR": self.root}
        self.run(f"git init -q && hedgerow install && git add -A && {GIT} commit -qm first")
        self.state = Project(self.root, self.env).state

    def run(self, script: str) -> None:
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "check": True}
        subprocess.run(script, shell=True, cwd=self.root, env=self.env, **options)

    def hook(self, event: str) -> str:
        given = json.dumps({"session_id": "s1", "cwd": self.root, "source": "startup"})
        return f"echo '{given}' | ~/.hedgerow/hook {event}"

    def megabytes(self, script: str) -> float:
        return peak_megabytes(["sh", "-c", f"cd {self.root} && {script}"], env=self.env)

    def require_pass(self) -> None:
        """A hook that gave up early would be quick and small."""
        self.run("""ledger show --session s1 --kind verdict -n 1 --json | grep '"passed"'""")

    def session(self) -> None:
        self.run(" && ".join(map(self.hook, HOOKS)))


def verify_ratio(year: Site, pairs: int) -> float:
    segments = list(layout.segments(year.state).values())
    print(f"{sum(map(os.path.getsize, segments)) / 1e6:.0f} MB in {len(segments)} segments")
    digest = "sha256sum" if shutil.which("sha256sum") else "shasum -a 256"
    theirs = partial(year.run, f"{digest} {' '.join(segments)}")
    ours = partial(year.run, "ledger verify")
    return paired(f"verify / {digest}", ours, theirs, pairs, child_cpu_seconds)


def session_ratio(year: Site, new: Site, pairs: int) -> float:
    """The hooks read the current segment, so the new project's is filled as far as the year's."""
    filled = os.path.getsize(layout.current_segment(year.state))
    while os.path.getsize(layout.current_segment(new.state)) < filled - 30_000:
        add_sessions(new.state, 1)
    label = "a session's three hooks, after a year / in the first segment"
    ratio = paired(label, year.session, new.session, pairs, child_cpu_seconds)
    year.require_pass()
    return ratio


def memory_of_hooks(site: Site, meanwhile: int) -> dict[str, float]:
    """Return each one's peak, for a session that commits while `meanwhile` others go by."""
    site.run(site.hook("session-start"))
    add_sessions(site.state, meanwhile)
    site.run(f"echo >> notes.txt && git add -A && {GIT} commit -qm more")
    peaks = {event: site.megabytes(site.hook(event)) for event in ("stop", "session-end")}
    site.require_pass()
    peaks["session-start"] = site.megabytes(site.hook("session-start"))
    site.run(site.hook("session-end"))
    return peaks | {"hedgerow run": _memory_of_run(site, meanwhile)}


def _memory_of_run(site: Site, meanwhile: int) -> float:
    """The others' entries come from a process that the run starts, and that is smaller than it."""
    others = f"{sys.executable} {os.path.abspath(__file__)} --add-to {site.state}"
    job = Path(site.env["HOME"], "job")
    start, *ending = map(site.hook, HOOKS)
    job.write_text("\n".join([start, f"{others} --sessions {meanwhile}", *ending]))
    return site.megabytes(f"hedgerow run --script -- sh {job} 2>/dev/null")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=10_000)
    parser.add_argument("--meanwhile", type=int, default=MEANWHILE, help="sessions during ours")
    parser.add_argument("--pairs", type=int, default=9)
    parser.add_argument("--add-to", metavar="STATE", help="only add the sessions to this ledger")
    options = parser.parse_args()
    if options.add_to:
        add_sessions(options.add_to, options.sessions)
        return 0
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory(prefix="hedgerow-year-") as folder:
        year, new = Site(folder), Site(folder)
        add_sessions(year.state, options.sessions)
        within = [verify_ratio(year, options.pairs) <= 1.3]
        within.append(session_ratio(year, new, options.pairs) <= 1.1)
        alone, among = memory_of_hooks(Site(folder), 0), memory_of_hooks(year, options.meanwhile)
    for what, peak in among.items():
        print(
            f"{what}: {alone[what]:.0f} MB alone, {peak:.0f} MB after {options.meanwhile:,} others"
        )
        within.append(peak <= 1.2 * alone[what])
    return 0 if all(within) else 1


if __name__ == "__main__":
    sys.exit(main())
