"""What Claude Code's stream says of a run. It is held against the ledger, and not trusted alone."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ...common.json_types import as_object, is_array, is_object
from ...common.text import decode
from .refusal_texts import refuser
from .stream_output import Message


def lines_of(blocks: Iterable[bytes]) -> Iterator[bytes]:
    begun: list[bytes] = []
    for block in blocks:
        *ended, rest = block.split(b"\n")
        for end in ended:
            yield b"".join([*begun, end, b"\n"])
            begun.clear()
        begun.append(rest)
    if any(begun):
        yield b"".join([*begun, b"\n"])


def message_on(line: bytes) -> Message | None:
    try:
        value = json.loads(decode(line, "replace"))
    except (ValueError, RecursionError):
        return None
    return value if is_object(value) and "type" in value else None


class Stream:
    """Calls go by their `tool_use_id`."""

    def __init__(self) -> None:
        self.began = False  # Whether Claude Code got as far as a session.
        self.sessions: set[str] = set()
        self.results: list[Message] = []  # One for each turn.
        self.calls: set[str] = set()
        self.ran: set[str] = set()
        self._refused: set[str] = set()
        self._refusers: dict[str, str] = {}

    def take(self, message: Message) -> None:
        kind, subtype = message.get("type"), message.get("subtype")
        if isinstance(session := message.get("session_id"), str):
            self.sessions.add(session)
        if kind == "result":
            self.results.append(message)
            self.began |= bool(message.get("num_turns")) or not message.get("is_error")
        elif kind == "assistant" or subtype == "init":
            self.began = True
        elif subtype == "permission_denied":
            self._refused.add(str(message.get("tool_use_id")))
        for block in _objects(as_object(message.get("message")).get("content")):
            if block.get("type") == "tool_use":
                self.calls.add(str(block.get("id")))
            elif block.get("type") == "tool_result":
                call, text = str(block.get("tool_use_id")), block.get("content")
                if not block.get("is_error") or str(text).startswith("Exit code "):
                    self.ran.add(call)
                elif isinstance(text, str) and (known := refuser(text)):
                    self._refusers[call] = known[0]

    @property
    def denials(self) -> list[Message]:
        """The `permission_denials` of every turn."""
        found: dict[object, Message] = {}
        for turn, result in enumerate(self.results):
            for number, denial in enumerate(_objects(result.get("permission_denials"))):
                found[str(denial.get("tool_use_id") or (turn, number))] = denial
        return list(found.values())

    @property
    def refusals(self) -> dict[str, str]:
        """Who refused each. A killed run has no result, and its stream still names some."""
        listed = (str(d.get("tool_use_id") or number) for number, d in enumerate(self.denials))
        return {call: self._refusers.get(call, "unknown") for call in {*listed, *self._refused}}

    @property
    def failed(self) -> bool:
        """An API error has the subtype `success` too."""
        last = self.results[-1] if self.results else {}
        return bool(last.get("is_error")) or str(last.get("subtype")).startswith("error")


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if is_object(each)] if is_array(value) else []
