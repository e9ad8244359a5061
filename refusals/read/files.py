"""From paths to runs: which files are read, whose they are, and when they ran."""

import gzip
import os
import re
import sys
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import IO, NamedTuple

from ...common.errors import HedgerowError
from ...common.json_types import as_array, as_object
from ...ledger import layout
from ...ledger.integrity.findings import span_is
from . import times
from .claude import Messages, OnCall, is_message
from .deduplicate import Merger
from .json_scan import Break, Record, records
from .ledger import Ledgers, PolicyChange, is_entry
from .runs import (
    DEFAULT_AGENT,
    FILE_DATE,
    FILE_NAME,
    GIVEN,
    GUESSED,
    LEDGER,
    RESULT,
    RecordedRefusal,
    RecordedRun,
    name,
)

STDIN = "-"
_NOT_ENTERED = (".git", "node_modules", "tool-results")
_RESULT_FILES = re.compile(r"\.(?:jsonl?|ndjson|log|out)(?:\.gz)?$")
# What a wrapper leaves beside each result. These are empty when all went well.
_SIDE_FILES = re.compile(r"[/._-](?:std)?err(?:\.log|\.txt)?$|\.(?:lock|pid)$")
# A folder named like this holds one run or one day's runs, and is no agent's name.
_NUMBERED = re.compile(
    r"(?<![^\W_])\d{4}|\d{6}|^\d+(?![^\W_])|^(?:run|session|job|attempt)[-_ ]?\d|[0-9a-f]{8}"
    r"|^subagents$"
)
# Each agent may have a folder named like this.
_CONTAINER = re.compile(r"(?:run|log|result|out|output|transcript)s?|\..*", re.I)
_MOST_WRAPPED = 3
_NOTHING = "it holds no result, stream, transcript or ledger, or is not saved as UTF-8"


class ReportError(HedgerowError):
    """The report cannot be made."""


class SourceFile(NamedTuple):
    path: str
    agent: str
    agent_from: int = GUESSED
    named: bool = True  # Whether it was asked for itself, and not found in a folder.


@dataclass
class Collected:
    runs: list[RecordedRun] = field(default_factory=list[RecordedRun])
    changes: set[PolicyChange] = field(default_factory=set[PolicyChange])
    files: int = 0
    repeats: int = 0  # Sightings of a run that was already known.
    skipped: list[str] = field(default_factory=list[str])  # Files that are something else.
    damaged: list[str] = field(default_factory=list[str])  # Ledger entries that are lost.


def files_in(arguments: Sequence[str]) -> list[SourceFile]:
    """Return the files that the command's arguments name.

    Each argument is `[AGENT=]PATH`.
    """
    files: list[SourceFile] = []
    for argument in arguments:
        agent, _, path = argument.partition("=")
        if not (agent and path) or "/" in agent or os.path.lexists(argument):
            agent, path = "", argument
        path = os.path.expanduser(path)  # Not every shell does so after `=`.
        if path != STDIN and not os.path.exists(path):
            raise ReportError(f"{path}: no such file or folder. Give result files, or - for stdin.")
        if os.path.isdir(path):
            found = list(_below(path))
        else:
            found = [
                SourceFile(path, _agent_of(os.path.dirname(path) if os.path.isfile(path) else ""))
            ]
        files += [f._replace(agent=agent, agent_from=GIVEN) for f in found] if agent else found
    return _told_apart(files)


def _told_apart(files: list[SourceFile]) -> list[SourceFile]:
    """Name agents after the folder above, where several share a name such as `logs`.

    web/logs and ads/logs are two agents', and not both those of one called logs.
    """
    owners: dict[str, dict[str, str]] = {}
    for agent, folder in {(f.agent, os.path.dirname(f.path)) for f in files}:
        if _CONTAINER.fullmatch(agent):
            above = filterfalse(_CONTAINER.fullmatch, os.path.abspath(folder).split("/"))
            owners.setdefault(agent, {})[folder] = _agent_of("/".join(above))
    shared = {agent for agent, folders in owners.items() if len(set(folders.values())) > 1}
    return [
        file._replace(agent=owners[file.agent][os.path.dirname(file.path)])
        if file.agent in shared and file.agent_from == GUESSED
        else file
        for file in files
    ]


def files_of_state(state: str) -> list[SourceFile]:
    kept = os.path.join(state, "runs")
    names = sorted(os.listdir(kept)) if os.path.isdir(kept) else []
    paths = [f"{kept}/{each}" for each in names if each.endswith(".jsonl")]
    return [SourceFile(path, DEFAULT_AGENT) for path in (*layout.segments(state).values(), *paths)]


def _below(top: str) -> Iterator[SourceFile]:
    unreadable: list[OSError] = []
    for folder, folders, names in os.walk(top, onerror=unreadable.append):
        if "ledger" in folders and layout.segments(folder):
            folders.clear()
            yield from files_of_state(folder)
            continue
        folders[:] = sorted(each for each in folders if each not in _NOT_ENTERED)
        agent = _agent_of(folder if folder != top else os.path.abspath(top))
        for each in sorted(names):
            path = os.path.join(folder, each)
            if not each.startswith(".") and os.path.isfile(path):
                yield SourceFile(path, agent, named=False)
    # Each is then listed as a run without a result, since it may have held any.
    yield from (
        SourceFile(str(error.filename), _agent_of(str(error.filename))) for error in unreadable
    )


def _agent_of(folder: str) -> str:
    names = (each for each in reversed(folder.split("/")) if each.strip("."))
    return name(next((each for each in names if not _NUMBERED.search(each)), DEFAULT_AGENT))


def read(files: Sequence[SourceFile], on_call: OnCall | None = None) -> Collected:
    return _SourceReader(on_call).read(files)


class _SourceReader:
    def __init__(self, on_call: OnCall | None) -> None:
        self._on_call = on_call
        self._reading, self._merger = Collected(), Merger()
        self._file, self._found = SourceFile(STDIN, DEFAULT_AGENT), 0
        self._last_entry: dict[str, int] = {}  # Of the ledger in each folder.

    def read(self, files: Sequence[SourceFile]) -> Collected:
        ledgers, reading = Ledgers(self._label, self._on_call), self._reading
        for run in ledgers.read(entry for file in files for entry in self._entries(file)):
            self._merger.add(run)
        reading.runs, reading.repeats = self._merger.runs(), self._merger.repeats
        reading.changes, reading.files = ledgers.changes, len(files) - len(reading.skipped)
        return reading

    def _entries(self, file: SourceFile) -> Iterator[Record]:
        """Yield a file's ledger entries, and take its other records on the way."""
        self._file, self._found = file, 0
        messages = Messages(self._done, self._on_call and self._tell)
        is_ledger = other_json = False
        found = None
        for found in _records_in(file.path):
            if isinstance(found, Break):
                if not is_ledger:
                    messages.take(found)
                continue
            other_json = True
            for record in _unwrapped(found):
                if is_entry(record):
                    self._check_sequence(record["seq"], opens_file=not is_ledger)
                    is_ledger = True
                    yield record
                else:
                    messages.take(record)
        messages.close()
        if is_ledger and isinstance(found, Break):  # Anywhere else, a lost entry leaves a gap.
            self._reading.damaged.append(f"{file.path}: {found.why}")
        if self._found or is_ledger:
            return
        empty = os.path.isfile(file.path) and not os.path.getsize(file.path)
        expected = empty or (_RESULT_FILES.search(file.path) and not other_json)
        if file.named or (expected and not _SIDE_FILES.search(file.path)):
            why = "it is empty" if empty else _NOTHING
            self._done(RecordedRun(RESULT, no_result=why))
        else:
            self._reading.skipped.append(file.path)

    def _check_sequence(self, seq: int, *, opens_file: bool) -> None:
        """Note any gap before the entry numbered `seq`.

        A ledger's oldest segments may be archived, so it can start anywhere.
        """
        folder = os.path.dirname(self._file.path)
        last, self._last_entry[folder] = self._last_entry.get(folder), seq
        goes_on = not opens_file or os.path.basename(folder) == "ledger"
        if goes_on and last is not None and seq > last + 1:
            gap = span_is(last + 1, seq - 1)
            self._reading.damaged.append(f"{self._file.path}: {gap} missing")

    def _tell(self, run: RecordedRun, call_id: str, call: RecordedRefusal) -> None:
        self._label(run)
        if self._on_call:
            self._on_call(run, call_id, call)

    def _label(self, run: RecordedRun) -> None:
        run.source = self._file.path
        if run.agent_from == GUESSED and run.kind != LEDGER:
            run.agent = self._file.agent
        run.name_agent(self._file.agent, self._file.agent_from)

    def _done(self, run: RecordedRun) -> None:
        self._found += 1
        self._label(run)
        if run.time is None:
            folder, last = os.path.split(run.source)
            run.time = times.in_name(last) or times.in_name(f"{os.path.basename(folder)}/{last}")
            run.time_from = FILE_NAME if run.time else FILE_DATE
        if run.time is None:
            run.time = time.time() if run.source == STDIN else os.path.getmtime(run.source)
        self._merger.add(run)


def _records_in(path: str) -> Iterator[Record | Break]:
    try:
        with _open(path) as text:
            yield from records(text)
    except (OSError, EOFError, zlib.error) as error:
        yield Break(f"it cannot be read ({getattr(error, 'strerror', None) or error})")


def _open(path: str) -> IO[str]:
    if path.endswith(".gz"):
        return gzip.open(path, "rt", encoding="utf-8", errors="replace")
    file = sys.stdin.fileno() if path == STDIN else path
    return open(file, encoding="utf-8", errors="replace", closefd=path != STDIN)


def _unwrapped(record: Record, depth: int = 0) -> Iterable[Record]:
    """Return the messages and ledger entries in a record.

    A wrapper script may keep Claude Code's output inside an object of its own.
    """
    if is_message(record) or is_entry(record):
        return (record,)
    if depth == _MOST_WRAPPED or ("type" in record and {"sessionId", "session_id"} & set(record)):
        return ()
    inner = (each for value in record.values() for each in as_array(value) or [value])
    return [found for each in inner if as_object(each) for found in _unwrapped(each, depth + 1)]
