"""The guard's time for harmless searches of a big tree, against an interpreter that does nothing.

    python benchmarks/trees.py [--pairs N] [--files N ...]

The tree has 20 files to a folder, and is searched once before the timing. Exit 1 past 8x.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from hooks import Site

SEARCHES = ["grep -rn KEY .", "find . -name '*.js' | xargs grep KEY", "tar czf /tmp/a.tgz ."]


def worst_ratio(site: Site, files: int) -> float:
    for number in range(files // 20):
        folder = site.project / f"node_modules/p{number // 10}/d{number % 10}"
        folder.mkdir(parents=True)
        for name in range(20):
            (folder / f"file{name}.js").touch()
    time.sleep(0.2)  # A folder that has only just changed is not remembered.
    ratios: list[float] = []
    for command in SEARCHES:
        call = site.call("Bash", command=command)
        site.fire(site.entry["PreToolUse"], call)
        label = f"{files:,} files, {command}"
        ratios.append(site.ratio(label, "PreToolUse", lambda call=call: call))
    return max(ratios)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=20)
    parser.add_argument("--files", type=int, nargs="+", default=[20_000, 200_000])
    given = parser.parse_args()
    ratios: list[float] = []
    for files in given.files:
        with tempfile.TemporaryDirectory(prefix="hedgerow-trees-") as home:
            ratios.append(worst_ratio(Site(Path(home).resolve(), given.pairs), files))
    return 0 if max(ratios) <= 8 else 1


if __name__ == "__main__":
    sys.exit(main())
