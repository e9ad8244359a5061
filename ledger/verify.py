"""Check a ledger: its chain and sequence, its head file, its checkpoints, and any anchors.

Verify changes nothing, and holds up writers only while it notes where the ledger ends.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..common.text import counted
from . import head as head_file
from . import layout
from .checkpoint import note_files
from .errors import LedgerError
from .format import NO_HASH
from .head import Head
from .integrity import anchors as notes
from .integrity import parallel
from .integrity.anchors import Kept
from .integrity.chain import Chain
from .integrity.findings import Damage, VerifyReport, span, span_is
from .integrity.note import project_name
from .read import archive_entries, earlier_ledgers, first_entry

# Told the bytes done and the bytes in all, after each segment.
Progress = Callable[[int, int], None]


@dataclass
class _Snapshot:
    head: Head | None
    segments: dict[int, str]
    sizes: dict[str, int]
    checkpoints: list[Path]


def verify(
    state: str,
    anchors: Sequence[str] = (),
    *,
    signers: str | None = None,
    archives: Sequence[str] = (),
    since_checkpoint: bool = False,
    progress: Progress | None = None,
) -> VerifyReport:
    """Check the ledger in `state`. Damage goes in the report; LedgerError means "could not check".

    anchors           files that hold notes kept elsewhere
    signers           an ssh allowed-signers file, to check the notes' signatures against
    archives          folders of archived segments, to check too
    since_checkpoint  start at the segment that holds the newest checkpoint's entry
    """
    report = VerifyReport()
    try:
        anchored = {file: notes.read_anchor(file, report) for file in anchors}
        outside = [kept for each in anchored.values() for kept in each]
        seen = _snapshot(state)
        own = notes.read_checkpoints(
            seen.checkpoints, seen.head.checkpoint if seen.head else NO_HASH, report
        )
        report.ledger = seen.head.ledger if seen.head else own[-1].note.ledger if own else None
        report.earlier = earlier_ledgers(state)
        report.began = (first_entry(state) or {}).get("time")
        for folder in archives:
            seen.segments = _with_archive(seen.segments, folder, report.ledger)

        wanted = {1, seen.head.seq if seen.head else 1}
        wanted.update(kept.note.entries for kept in own + outside)
        if since_checkpoint and own and min(seen.segments, default=1) <= own[-1].note.entries:
            chain = _resume(seen, own[-1].note.entries, wanted, report)
        else:
            chain = _begin(seen, outside, wanted, report)
        broken = _walk(chain, seen, progress) or _against_head(chain, seen, state)
        _describe(chain, seen, report)
        if broken:
            report.findings.append(broken)
        if 1 in chain.hashes and not (broken and seen.head):
            _identify(chain.hashes[1][:32], seen.head, state, report)

        own, outside = _against_notes(chain, state, own, anchored, report)
        if signers:
            notes.check_signatures(outside if anchors else own, signers, report)
    except OSError as error:
        raise LedgerError(
            f"cannot read {error.filename or state}: {error.strerror}. "
            "Check the path, and that you may read it."
        ) from error
    report.findings.sort(key=lambda finding: (finding.entry is None, finding.entry))
    return report


def _snapshot(state: str) -> _Snapshot:
    lock = head_file.lock(state, shared=True) if os.path.exists(layout.head_path(state)) else None
    try:
        segments = layout.segments(state)
        sizes = {path: os.path.getsize(path) for path in segments.values()}
        head = None if lock is None else head_file.read(lock)
        return _Snapshot(head, segments, sizes, note_files(state))
    finally:
        if lock is not None:
            os.close(lock)


def _with_archive(segments: dict[int, str], folder: str, ledger: str | None) -> dict[int, str]:
    archived = layout.segments_in(f"{folder}/{ledger}") or layout.segments_in(folder)
    if not archived:
        raise LedgerError(
            f"{folder} holds no segment of this ledger. "
            "Give the folder that `ledger archive` was given, with its files unpacked."
        )
    return dict(sorted((archived | segments).items()))


def _resume(seen: _Snapshot, entry: int, wanted: set[int], report: VerifyReport) -> Chain:
    """Start at the segment that holds `entry`, taking its first link on trust."""
    first = max((first for first in seen.segments if first <= entry), default=1)
    seen.segments = {each: path for each, path in seen.segments.items() if each >= first}
    if first == 1:
        return Chain(wanted=wanted)
    report.first = first
    report.remarks.append(f"{span_is(1, first - 1)} older than the last checkpoint: not checked")
    return Chain(first - 1, parallel.first_link(seen.segments[first]), wanted)


def _begin(seen: _Snapshot, outside: list[Kept], wanted: set[int], report: VerifyReport) -> Chain:
    """Start at entry 1, or where the ledger itself says that its archive ends."""
    first = min(seen.segments, default=1)
    records = archive_entries(seen.segments.values()) if first > 1 else ()
    record = next((each for each in records if each["last"] < first), None)
    if record is None:
        return Chain(wanted=wanted)
    folder = str(record.get("to"))
    # An anchor on an archived entry can still be checked while the archive is at hand.
    needed = any(
        kept.note.ledger == report.ledger and kept.note.entries < record["last"] for kept in outside
    )
    if needed and os.path.isdir(folder) and record.get("first") in layout.segments_in(folder):
        segments = _with_archive(seen.segments, folder, None)
        if min(segments) < first:
            seen.segments = segments
            return _begin(seen, outside, wanted, report)
    report.first = record["last"] + 1
    report.ledger = report.ledger or record.get("ledger")
    report.remarks.append(
        f"{span_is(1, record['last'])} archived, most recently to {folder} at "
        f"{record.get('time')}: not checked without --archive"
    )
    return Chain(record["last"], str(record.get("head")), wanted)


def _walk(chain: Chain, seen: _Snapshot, progress: Progress | None) -> Damage | None:
    paths = list(seen.segments.values())
    sizes = [seen.sizes.get(path, os.path.getsize(path)) for path in paths]
    with parallel.stretches(seen.segments, sizes, chain.wanted) as stretches:
        for index, (first, stretch) in enumerate(zip(seen.segments, stretches, strict=False)):
            path, due = paths[index], chain.seq + 1
            if first > due:
                message = f"{span_is(due, first - 1)} missing before this segment"
                return Damage("missing", due, message, path)
            if first < due or chain.torn:
                message = f"this segment does not start at entry {due}, after the one before it"
                return Damage("inserted", min(first, due), message, path)
            if not (stretch and chain.join(stretch)):
                last = seen.head.hash if seen.head else ""
                later = parallel.first_link(paths[index + 1]) if paths[index + 1 :] else last
                with open(path, "rb") as stream:
                    if finding := chain.follow(path, stream, sizes[index], later.encode()):
                        return finding
            if progress:
                progress(sum(sizes[: index + 1]), sum(sizes))
    return None


def _against_head(chain: Chain, seen: _Snapshot, state: str) -> Damage | None:
    head = seen.head
    if head is None or not head.seq:
        if not chain.seq:
            message = "the ledger is gone: not even entry 1 is there"
            return Damage("missing", 1, message, layout.segments_folder(state))
        if head is None:
            message = "the head file is missing or garbled, so a cut tail would not show"
            return Damage("head", None, message, layout.head_path(state))
    elif head.seq > chain.seq:
        what = "the tail was cut" if chain.seq else "the ledger was emptied or removed"
        message = f"{what}: {span_is(chain.seq + 1, head.seq)} missing"
        return Damage("cut", chain.seq + 1, message, layout.segment_path(state, head.segment))
    elif (computed := chain.hashes.get(head.seq, head.hash)) != head.hash:
        message = (
            f"entry {head.seq} is not what the head file recorded: "
            "it was edited, or the chain was rewritten up to it"
        )
        file, line = chain.place if head.seq == chain.seq else (layout.head_path(state), None)
        return Damage("edited", head.seq, message, file, line, head.hash, computed)
    return None


def _identify(identity: str, head: Head | None, state: str, report: VerifyReport) -> None:
    if head and head.ledger not in (identity, head_file.NO_IDENTITY):
        message = f"entry 1 is not that of ledger {report.ledger}, which the head file names"
        report.findings.append(Damage("rewritten", 1, message, layout.head_path(state)))
    report.ledger = identity


def _describe(chain: Chain, seen: _Snapshot, report: VerifyReport) -> None:
    report.entries, report.head, report.segments = chain.seq, chain.head, len(seen.segments)
    for entry in chain.own:
        said = f"entry {entry['seq']}, {entry.get('time')}:"
        if entry["kind"] == "set-aside":
            report.remarks.append(
                f"{said} an earlier ledger was set aside in {entry.get('to')} "
                f"(found: {entry.get('finding') or 'no damage'}; "
                f"reason: {entry.get('reason') or 'none given'})"
            )
        if entry.get("torn_bytes"):
            torn = entry["torn_bytes"]
            report.remarks.append(f"{said} recovered from a torn append; its {torn} bytes are kept")
        if entry.get("lost_head"):
            report.remarks.append(f"{said} the head file was lost, and rebuilt from the entries")
    if chain.torn and seen.head and seen.head.seq <= chain.seq:
        report.remarks.append(
            f"a torn append left {counted(chain.torn, 'byte')} after entry {chain.seq}; "
            "the next writer will record it"
        )


def _against_notes(
    chain: Chain, state: str, own: list[Kept], anchored: dict[str, list[Kept]], report: VerifyReport
) -> tuple[list[Kept], list[Kept]]:
    """Check all notes, and return this ledger's own and its anchors."""
    broken_at = report.first_bad
    everything = own + [kept for each in anchored.values() for kept in each]
    projects = {project_name(state), *(kept.note.project for kept in own)}
    projects.update(kept.note.project for kept in everything if kept.note.ledger == report.ledger)
    own = notes.of_this_ledger(own, projects, report)
    report.checkpoints = len(notes.match(own, chain.hashes, broken_at, report))

    outside = notes.of_this_ledger(
        (kept for each in anchored.values() for kept in each), projects, report
    )
    agreed = notes.match(outside, chain.hashes, broken_at, report)
    report.anchors = len(agreed)
    report.anchored = agreed[-1].note.entries if agreed else 0
    if not report.intact:
        return own, outside
    for file, its in anchored.items():
        if not any(kept.note.project in projects for kept in its):
            raise LedgerError(
                f"{file} has no note of this project ({project_name(state)}), only of "
                f"{its[0].note.project}. Give the file that this project's notes go to."
            )
    if anchored and not agreed:
        raise LedgerError(
            f"every note given is about {span(1, report.first - 1)}, which were not read. "
            "Add --archive FOLDER, or leave out --since-checkpoint, or give a newer note."
        )
    if skipped := len(outside) - len(agreed):
        report.remarks.append(f"{counted(skipped, 'anchor')} on entries not read: not checked")
    return own, outside
