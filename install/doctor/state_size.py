"""Doctor's word on how large the state folder has grown."""

from collections.abc import Iterator
from pathlib import Path

from ...common.disk_use import bytes_used, in_words
from ...common.findings import OK, Finding

_PARTS = {
    "ledger": ("ledger", "checkpoints", "set-aside"),
    "kept runs": ("runs",),
    "snapshots": ("run-snapshots",),
    "baselines": ("sessions",),
}
_LARGE = 100 * 10**6


def size_findings(state: str) -> Iterator[Finding]:
    if not Path(state).is_dir():
        return
    sizes = {each.name: bytes_used(each) for each in Path(state).iterdir()}
    parts = {part: sum(sizes.get(name, 0) for name in names) for part, names in _PARTS.items()}
    total = sum(sizes.values())
    message = f"{state} takes {in_words(total)}"
    if listed := ", ".join(f"{part} {in_words(size)}" for part, size in parts.items() if size):
        message += f" ({listed})"
    if total - parts["ledger"] > _LARGE:
        message += ". To free some, run `hedgerow prune --older-than 30d`"
    if parts["ledger"] > _LARGE:
        message += ". `ledger archive FOLDER` moves old entries away"
    yield Finding(OK, "size", f"{message}.")
