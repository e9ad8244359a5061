"""A crash, a full disk or a crowd of writers is not damage."""

import fcntl
import os
import resource
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from hedgerow.ledger import layout
from hedgerow.ledger.append import append
from hedgerow.ledger.checkpoint import checkpoint
from hedgerow.ledger.errors import LedgerError


def crash_during(book, keep):
    """Leave what a writer would that died `keep` bytes into its write. Say if it had more."""
    file, head = book.segments[-1], book.head_file.read_bytes()
    size = file.stat().st_size
    whole = book.add().segments[-1].read_bytes()
    file.write_bytes(whole[: size + keep])
    book.head_file.write_bytes(head)
    return size + keep < len(whole)


def test_an_append_torn_at_any_byte_is_kept_and_recovered(new_book):
    for keep in range(1, len(new_book().add().lines[0])):
        book = new_book().add(2)
        crash_during(book, keep)
        torn = book.segments[0].read_bytes()
        report = book.verify()
        assert (report.intact, report.entries) == (True, 2)
        assert f"left {keep} byte" in report.remarks[0]

        report = book.add().verify()
        assert book.segments[0].read_bytes().startswith(torn + b"\n")
        assert [entry["kind"] for entry in book.entries] == ["call", "call", "recovery", "call"]
        assert report.intact
        assert "recovered from a torn append" in report.remarks[0]


@pytest.mark.parametrize("first", [1, 40, 120])
def test_a_recovery_torn_at_any_byte_is_recovered_too(new_book, first):
    for keep in [*range(1, 12), *range(12, 300, 7)]:
        book = new_book().add()
        crash_during(book, first)
        crash_during(book, keep)
        assert book.verify().intact, keep
        assert book.add().verify().intact, keep


@pytest.mark.parametrize("lost", [0, 1])
def test_a_whole_entry_that_the_head_missed_is_kept(book, lost):
    crash_during(book.add(), len(book.lines[0]) + 1 - lost)
    assert book.verify().entries == 2
    report = book.add().verify()
    assert (report.intact, report.entries, report.remarks) == (True, 3, [])


@pytest.mark.usefixtures("small_segments")
def test_a_head_left_segments_behind_by_a_power_cut_catches_up(book):
    head = book.add().head_file.read_bytes()
    book.add(7).head_file.write_bytes(head)
    book.tack_on(b"\0" * 100)
    assert book.verify().intact
    report = book.add().verify()
    assert (report.intact, report.entries) == (True, 10)


@pytest.mark.usefixtures("small_segments")
def test_a_tear_at_the_start_of_a_segment_is_recovered(book):
    head = book.add(3).head_file.read_bytes()
    new = book.add().segments[1]
    new.write_bytes(new.read_bytes()[:120])
    book.head_file.write_bytes(head)
    assert book.verify().intact
    assert book.add().verify().intact


@pytest.mark.parametrize("change", [[b'{"v":2'], [b""], [], [b'{"v":1', b"more"]])
def test_a_kept_fragment_is_protected_like_an_entry(book, change):
    crash_during(book.add(), 6)
    first, _, *rest = book.add().lines
    book.write([first, *change, *rest])
    assert book.verify().first_bad == 2


@pytest.mark.parametrize("left", [b"", b"garbage", b"1 a b c d e f\n"])
def test_a_lost_head_is_a_finding_until_its_rebuilding_is_on_record(book, left):
    anchor = book.add(3).anchor()
    book.head_file.write_bytes(left)
    assert [finding.kind for finding in book.verify().findings] == ["head"]
    book.add().anchor()
    report = book.verify(anchor)
    assert (report.intact, report.entries, report.checkpoints) == (True, 5, 2)
    assert "the head file was lost" in report.remarks[0]


def test_a_short_write_is_an_error_and_the_next_writer_recovers(book):
    size = book.add(2).segments[0].stat().st_size

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size + 30, size + 30))

    code = f"from hedgerow.ledger.append import append; append({book.state!r}, 'call', {{}})"
    argv = [sys.executable, "-B", "-c", code]
    done = subprocess.run(argv, preexec_fn=fill_the_disk, capture_output=True, text=True)
    assert "LedgerError: the ledger cannot be written" in done.stderr
    assert book.add().entries[2]["torn_bytes"] == 31
    assert book.verify().intact


@pytest.mark.parametrize("stand_in", [os.mkdir, os.mkfifo, lambda at: os.symlink(os.devnull, at)])
def test_a_segment_that_is_no_file_is_an_error_with_a_fix(book, stand_in):
    (file,) = book.add().segments
    file.unlink()
    stand_in(file)
    with pytest.raises(LedgerError, match=rf"{file.name}.*ledger set-aside"):
        book.add()
    assert book.verify().first_bad == 1


def in_child(work):
    if pid := os.fork():
        return pid
    try:
        work()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_64_writers_lose_nothing_across_segments_and_checkpoints(book, monkeypatch):
    monkeypatch.setattr(layout, "SEGMENT_BYTES", 8000)
    gate, opener = os.pipe()

    def work(writer):
        os.read(gate, 1)
        for number in range(10):
            book.add(writer=writer, number=number)
        if writer % 8 == 0:
            checkpoint(book.state)
            assert book.verify().intact

    children = [in_child(lambda writer=writer: work(writer)) for writer in range(64)]
    os.write(opener, b"x" * 64)
    assert [os.waitpid(pid, 0)[1] for pid in children] == [0] * 64
    written = sorted((entry["writer"], entry["number"]) for entry in book.entries)
    assert written == [(writer, number) for writer in range(64) for number in range(10)]
    assert book.verify().intact


@pytest.mark.filterwarnings("ignore:.*fork")
def test_killed_writers_lose_no_entry_that_they_were_told_was_written(book):
    for _ in range(20):
        receipts, sender = os.pipe()

        def work(sender=sender):
            while True:
                os.write(sender, b"%d " % append(book.state, "call", {"pad": "x" * 20000}))

        pid = in_child(work)
        told = int(os.read(receipts, 4096).split()[-1])
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        os.close(receipts)
        os.close(sender)
        report = book.verify()
        assert report.intact
        assert report.entries >= told


def test_syncing_is_asked_for_and_happens_outside_the_lock(book, monkeypatch):
    synced = []

    def fsync(fd):
        with book.head_file.open() as head:
            fcntl.flock(head, fcntl.LOCK_EX | fcntl.LOCK_NB)
        synced.append(os.fstat(fd).st_ino)

    monkeypatch.setattr(os, "fsync", fsync)
    book.add()
    assert synced == []
    append(book.state, "call", {}, sync=True)
    assert synced[0] == book.segments[0].stat().st_ino
    synced.clear()
    book.anchor()
    (note,) = Path(book.state).glob("checkpoints/*")
    assert synced.index(book.segments[0].stat().st_ino) < synced.index(note.stat().st_ino)


@pytest.mark.usefixtures("small_segments")
def test_every_file_is_private(book):
    before = os.umask(0)
    try:
        book.add(5).anchor()
    finally:
        os.umask(before)
    modes = {
        (path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in Path(book.state).rglob("*")
    }
    assert modes == {(True, 0o700), (False, 0o600)}
