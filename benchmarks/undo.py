"""What snapshots cost in a large tree, against the same hooks of a release that takes none.

python benchmarks/undo.py RELEASE [FILES]

RELEASE is the `bin` folder of a virtual environment that has commit 1f04e53 installed.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import seconds

PAIRS = 5
START_LIMIT, DISCARD_LIMIT = 1.3, 2.0
# With the threshold, git writes one pack, which is much quicker than an object for each file.
GIT = "git -c user.name=a -c user.email=a@example.invalid -c gc.auto=0 -c core.bigFileThreshold=1"

Cost = tuple[float, float]  # Seconds on the clock, and of CPU.


class Account:
    """A home folder with one version of hedgerow, at work in the tree."""

    def __init__(self, home: Path, programs: Path, root: Path) -> None:
        home.mkdir()
        self._home, self._root = home, root
        self._env = {"HOME": str(home), "PATH": f"{programs}:/usr/bin:/bin"}
        self._env["CLAUDE_PROJECT_DIR"] = str(root)

    def sh(self, command: str, **fields: object) -> Cost:
        payload = {"session_id": "s1", "cwd": str(self._root), "source": "startup", **fields}
        used = _cpu()
        clock = seconds(
            lambda: subprocess.run(
                command,
                shell=True,
                input=json.dumps(payload).encode(),
                cwd=self._root,
                env=self._env,
                check=True,
                stdout=subprocess.DEVNULL,
            )
        )
        return clock, _cpu() - used

    def hook(self, event: str, **fields: object) -> Cost:
        return self.sh(f"~/.hedgerow/hook {event}", **fields)

    def bash(self, command: str) -> Cost:
        return self.hook("pre-tool-use", tool_name="Bash", tool_input={"command": command})

    def require(self, kind: str, pattern: str) -> None:
        """Fail unless the newest entry of a kind matches, as a snapshot that fails is quick."""
        self.sh(f"hedgerow ledger show --kind {kind} --last 1 --json | grep -q '{pattern}'")

    def stored(self) -> int:
        return sum(file.stat().st_size for file in self._home.glob(".local/*/*/*/run-snap*/*"))


def main(release: Path, files: int) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "site").resolve()
        ours = Account(root.with_name("ours"), Path(sys.executable).parent, root)
        base = Account(root.with_name("base"), release, root)
        _make_tree(root, files)
        base.sh("git init -q && hedgerow install")
        ours.sh(f"hedgerow install && {GIT} add -A && {GIT} commit -qm first")
        base.sh("hedgerow accept")
        _first_sessions(ours, base, files)
        fits = [_later_starts(ours, base, root) <= START_LIMIT]
        for command in ("git reset --hard", "git clean -fd"):
            fits.append(_discards(ours, base, root, command) <= DISCARD_LIMIT)
    return all(fits)


def _first_sessions(ours: Account, base: Account, files: int) -> None:
    """Run sessions until all is read and saved, since each hook stops at its time limit."""
    first = [each.hook("session-start")[0] for each in (ours, base)]
    print("{:,} files. The first SessionStart: {:.1f} s against {:.1f} s".format(files, *first))
    for _ in range(1 + files // 100_000):
        for event in ("session-end", "session-start"):
            ours.hook(event)
            base.hook(event)
    ours.require("session-start", '"snapshot": *"[0-9a-f]*"}')  # Nothing is left unsaved.
    print(f"The store: {ours.stored() / 2**20:.1f} MB")


def _later_starts(ours: Account, base: Account, root: Path) -> float:
    size, ratios = ours.stored(), list[Cost]()
    for number in range(PAIRS):
        ours.hook("session-end")
        base.hook("session-end")
        (root / f"src/0/{number + 1}.py").write_text(f"changed = {number}\n")
        new, old = ours.hook("session-start"), base.hook("session-start")
        ratios.append((new[0] / old[0], new[1] / old[1]))
        ours.require("session-start", '"snapshot":')
    print(f"It grew by {(ours.stored() - size) / PAIRS / 1024:.0f} KB a session, of one edit each")
    return _median("A later SessionStart, against the release's", ratios)


def _discards(ours: Account, base: Account, root: Path, command: str) -> float:
    ratios: list[Cost] = []
    for number in range(2 * PAIRS + 1):
        for name in ("src/0/1.py", "untracked.py"):
            (root / name).write_text(f"unsaved = {number}, {command!r}\n")
        new, old, status = ours.bash(command), base.bash(command), ours.sh("git status")
        ratios.append(((new[0] - old[0]) / status[0], (new[1] - old[1]) / status[1]))
    ours.require("call", '"snapshot":')
    return _median(f"What `{command}` gained, against `git status`", ratios)


def _median(label: str, ratios: list[Cost]) -> float:
    """Print the medians, and return that on the clock."""
    clock, cpu = (statistics.median(column) for column in zip(*ratios, strict=True))
    print(f"{label}: {clock:.2f}x ({cpu:.2f}x in CPU time)", flush=True)
    return clock


def _cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _make_tree(root: Path, files: int) -> None:
    """Make files of 3 KB, a hundred to a folder, and a scope."""
    for number in range(files):
        file = root / f"{'src' if number % 10 else 'vendor'}/{number // 100}/{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"value = {number}\n" * 200)
    (root / ".claude").mkdir()
    scope = {"version": 1, "write": ["."], "read_only": ["vendor"], "closed": ["**/.env"]}
    (root / ".claude/scope.json").write_text(json.dumps(scope))
    time.sleep(2)  # Both git and the gate read a file again if it was new when last seen.


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    count = int(sys.argv[2]) if sys.argv[2:] else 20_000
    sys.exit(not main(Path(sys.argv[1]).absolute(), count))
