"""Keep the store within its age and size, by dropping the oldest runs whole."""

import time
from collections.abc import Mapping
from pathlib import Path

from ...policy.losses import NOTES_SUFFIX
from .manifest import read_node
from .store import Store, StoreError
from .versions import has_contents, object_of

# Parts of `max_mb`. The gap between them keeps pruning rare, and leaves the next run room.
_PRUNE_ABOVE, _PRUNE_TO = 0.75, 0.5


def prune(state: str, limits: Mapping[str, float]) -> None:
    """Prune, unless another process is using the store: the next start or end will try again."""
    try:
        with Store(state, wait=0, exclusive=True) as store:
            _prune(store, time.time() - limits["keep_days"] * 86400, limits["max_mb"] * 2**20)
    except (StoreError, OSError):
        return


def _prune(store: Store, oldest: float, most_bytes: float) -> None:
    """The newest run stays whatever its size, and so does each that is still at work.

    One that has not ended and has been quiet for a day was probably killed. It may go for its size.
    """
    query = "SELECT run, max(time) FROM snapshots GROUP BY run ORDER BY 2 DESC"
    runs: dict[str, int] = dict(store.database.execute(query))
    notes = _open_runs(Path(store.folder), oldest)
    yesterday = time.time() - 86400
    needed = {run for run, file in notes.items() if file.stat().st_mtime > yesterday}
    needed.update([*runs][:1], (run for run in notes if runs.get(run, 0) / 1e9 > yesterday))
    young = [run for run in runs if runs[run] / 1e9 >= oldest or run in notes]
    recent = [run for run in young if run not in needed]
    too_large = store.size() > most_bytes * _PRUNE_ABOVE
    if not too_large and needed.union(recent).issuperset(runs):
        return
    sizes: dict[bytes, int] = dict(store.database.execute("SELECT id, length(data) FROM objects"))
    kept, objects, total = set[str](), set[str](), 0
    for run in (*needed, *recent):
        more = _objects_of(store, run, objects)
        total += sum(sizes.get(bytes.fromhex(name), 0) for name in more)
        if too_large and more and total > most_bytes * _PRUNE_TO and run not in needed:
            break
        kept.add(run)
        objects |= more
    unused = sizes.keys() - set(map(bytes.fromhex, objects))
    for run in notes.keys() - kept:  # Its calls must not count on copies that are gone.
        notes[run].unlink(missing_ok=True)
    with store.database as database:
        dropped = [(run,) for run in runs if run not in kept]
        database.executemany("DELETE FROM snapshots WHERE run = ?", dropped)
        database.executemany("DELETE FROM objects WHERE id = ?", [(name,) for name in unused])


def _open_runs(folder: Path, oldest: float) -> dict[str, Path]:
    """Return the notes of each run that has not ended, and remove those of runs killed long ago."""
    runs: dict[str, Path] = {}
    for file in folder.glob(f"*{NOTES_SUFFIX}"):
        # A session may stay open for longer than snapshots are kept.
        if file.stat().st_mtime < min(oldest, time.time() - 7 * 86400):
            file.unlink()
        else:
            runs[file.read_bytes().partition(b" ")[0].decode(errors="replace")] = file
    return runs


def _objects_of(store: Store, run: str, known: set[str]) -> set[str]:
    """Return the objects that a run's snapshots need, beyond those that are known."""
    query = "SELECT root FROM snapshots WHERE run = ?"
    pending: list[str] = [root for (root,) in store.database.execute(query, (run,))]
    nodes, contents = set[str](), set[str]()
    while pending:
        name = pending.pop()
        if name in nodes or name in known:
            continue
        nodes.add(name)
        height, items = read_node(store, name)
        if height:
            pending += items.values()
        else:
            contents.update(object_of(each) for each in items.values() if has_contents(each))
    return (nodes | contents) - known
