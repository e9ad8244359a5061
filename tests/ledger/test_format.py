"""The format is a promise: a verifier written from docs/ledger-format.md, and a kept ledger."""

import base64
import json
import shutil
import subprocess
from hashlib import sha256
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hedgerow.ledger import layout, read
from hedgerow.ledger.append import append
from hedgerow.ledger.calls import calls
from hedgerow.ledger.verify import verify

FIXTURE = Path(__file__).parent.parent / "fixtures/ledger-v1"


def independent_verifier(state, notes):
    """Uses the documented rules, and nothing of hedgerow."""
    hashes, fragment = ["0" * 64], b""
    data = b"".join(file.read_bytes() for file in sorted(Path(state).glob("ledger/*.jsonl")))
    for line in data.split(b"\n")[:-1]:
        try:
            entry = json.loads(line)
        except ValueError:
            fragment += line + b"\n"
            continue
        if entry.get("torn_sha256") != (sha256(fragment).hexdigest() if fragment else None):
            return False
        if (entry["v"], entry["seq"], entry["prev"]) != (1, len(hashes), hashes[-1]):
            return False
        hashes, fragment = [*hashes, sha256(line).hexdigest()], b""
    marks = [Path(state, "ledger.head").read_text().split()[2:4]]
    for note in notes.splitlines():
        words = dict(word.split(":", 1) for word in note.split() if ":" in word)
        marks.append((words["entries"], words["head"]))
    return all(hashes[int(count) :][:1] == [head] for count, head in marks)


@pytest.fixture
def kept(tmp_path):
    return str(shutil.copytree(FIXTURE, tmp_path / "state"))


def test_the_version_1_ledger_verifies(kept):
    report = verify(kept, [f"{kept}/anchors.txt"])
    assert (report.intact, report.entries, report.segments, report.anchored) == (True, 11, 2, 11)
    assert independent_verifier(kept, (FIXTURE / "anchors.txt").read_text())


def test_the_version_1_ledger_reads_as_it_did(kept):
    assert [(call.entry["tool"], call.outcome, call.by) for call in calls(read.entries(kept))] == [
        ("Bash", "ran", None),
        ("Read", "refused", "guard"),
        ("Bash", "refused", "list"),
        ("Bash", "failed", None),
    ]


def test_the_version_1_ledger_can_be_continued(kept):
    assert append(kept, "a-later-kind", {"new": True}) == 12
    assert verify(kept).intact


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs OpenSSH")
def test_its_signatures_hold_for_us_and_for_plain_ssh_keygen(kept):
    signers = f"{kept}/allowed_signers"
    assert verify(kept, signers=signers).signatures == 2
    note = next(FIXTURE.glob("checkpoints/*")).read_text().strip()
    body, signature = note.split(" signature:")
    wrapped = base64.encodebytes(base64.b64decode(signature + "==")).decode()
    armour = f"-----BEGIN SSH SIGNATURE-----\n{wrapped}-----END SSH SIGNATURE-----\n"
    Path(kept, "sig").write_text(armour)
    argv = ["ssh-keygen", "-Y", "verify", "-n", "hedgerow-checkpoint", "-I", "ops@example.invalid"]
    subprocess.run([*argv, "-f", signers, "-s", f"{kept}/sig"], input=body.encode(), check=True)


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=80,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    history=st.lists(st.sampled_from(["add", "add", "tear", "anchor"]), max_size=10),
    harm=st.sampled_from(["none", "edit", "delete", "repeat", "cut"]),
    place=st.integers(0, 1000),
)
def test_the_independent_verifier_agrees(new_book, monkeypatch, history, harm, place):
    monkeypatch.setattr(layout, "SEGMENT_BYTES", 700)
    book = new_book().add()
    anchor = Path(book.anchor())
    for step in history:
        if step == "tear":
            book.tack_on(b'{"v":1,"se')
        book.anchor() if step == "anchor" else book.add()
    file = book.segments[place % len(book.segments)]
    lines = file.read_bytes().splitlines(keepends=True)
    n = place // 7 % len(lines)
    lines[n:] = {
        "none": lines[n:],
        "edit": [lines[n].replace(b"\n", b" \n"), *lines[n + 1 :]],
        "delete": lines[n + 1 :],
        "repeat": [lines[n], *lines[n:]],
        "cut": [],
    }[harm]
    file.write_bytes(b"".join(lines))
    theirs = independent_verifier(book.state, anchor.read_text())
    assert book.verify(anchor).intact == theirs
    assert theirs == (harm == "none")
