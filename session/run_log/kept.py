"""Read the files in which `hedgerow run` keeps runs. A listing needs only their two ends."""

import fcntl
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...clients.claude.stream import Stream, message_on
from ...clients.claude.transcript import dollars, text_of
from ...common.json_types import as_string
from ...common.lines import line_around, lines_with, mapped, record_on, records_backwards

_NAME = re.compile(r"(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z-(\w+)\.jsonl")


@dataclass(frozen=True)
class KeptEnds:
    """The first line, the client's last result and the last line. A missing one is empty."""

    header: dict[str, Any]
    result: dict[str, Any]
    ending: dict[str, Any]


@dataclass
class KeptRun:
    path: str
    id: str
    second: str  # When it started, as the file's name has it: a ledger time up to the seconds.

    @cached_property
    def ends(self) -> KeptEnds:
        with mapped(self.path) as data:
            header = record_on(data[: line_around(data, 0)[1]])
            start, end = line_around(data, max(len(data) - 2, 0))
            ending = record_on(data[start:end])
            records = (record for _, record in records_backwards(data, b'"result"'))
            result = next((each for each in records if each.get("type") == "result"), None)
        return KeptEnds(
            header if header.get("type") == "hedgerow_run" else {},
            result or {},
            ending if ending.get("type") == "hedgerow_end" else {},
        )

    @property
    def started(self) -> str:
        return as_string(self.ends.header.get("started")) or f"{self.second}.000Z"

    @property
    def total_cost(self) -> float | None:
        return dollars(self.ends.result.get("total_cost_usd"))

    @cached_property
    def stream(self) -> Stream:
        """What all its messages add up to. This reads the whole file."""
        stream = Stream()
        with open(self.path, "rb") as file:
            for message in filter(None, map(message_on, file)):
                stream.take(message)
        return stream

    def replies(self) -> Iterator[dict[str, Any]]:
        """Yield the messages that count tokens."""
        with mapped(self.path) as data:
            yield from (record_on(data[start:end]) for start, end in lines_with(data, b'"usage"'))

    def last_answer(self) -> str | None:
        """Return the last result's text or, for a run that was cut short, the model's last."""
        if self.ends.ending and (answer := as_string(self.ends.result.get("result"))):
            return answer
        with mapped(self.path) as data:
            for _, record in records_backwards(data, b'"assistant"'):
                is_main = record.get("type") == "assistant" and not record.get("parent_tool_use_id")
                if is_main and (text := text_of(record)):
                    return text
        return as_string(self.ends.result.get("result")) or None

    def is_being_written(self) -> bool:
        """Whether its `hedgerow run` is alive, which holds a lock on the file until it ends."""
        with open(self.path, "rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False


def kept_runs(state: str) -> dict[str, KeptRun]:
    """Return a project's kept runs by id, without opening any."""
    folder = f"{state}/runs"
    found: dict[str, KeptRun] = {}
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if parts := _NAME.fullmatch(name):
            second = "{}-{}-{}T{}:{}:{}".format(*parts.groups())
            found[parts[7]] = KeptRun(f"{folder}/{name}", parts[7], second)
    return found
