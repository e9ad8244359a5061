"""The command that `hedgerow run` starts: the user's, with our settings and the stream."""

import copy
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import Any

from ...common.json_types import is_array
from .argv import Flags, parse_flags
from .hook_entries import entries
from .settings.sources import FLAG, Source
from .wiring import Wiring

_CLIENT = re.compile(r"claude(-code)?(@.*)?|cli\.js")
_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
_ANCHORED_RULE = re.compile(r"(Read|Edit|Write|MultiEdit|NotebookEdit|Glob|Grep)\(/(?!/)")


@dataclass(frozen=True)
class Command:
    """`program` ends with the client, after any launcher such as `timeout 600` or `npx`."""

    program: list[str]
    flags: Flags

    @classmethod
    def parse(cls, words: Sequence[str]) -> "Command":
        # A word after -p may be a prompt that reads "claude". An earlier -p is a launcher's.
        last = max((n for n, w in enumerate(words) if w in ("-p", "--print")), default=len(words))
        named = (n for n, word in enumerate(words[:last]) if _is_client(word))
        # In `sudo -u web -- ./agent -p`, the `--` is the launcher's.
        end = next(named, words.index("--") + 1 if "--" in words[:last] else 0) + 1
        return cls(list(words[:end]), parse_flags(words[end:]))

    @property
    def is_interactive(self) -> bool:
        """A script of the user's own may add -p itself."""
        return _is_client(self.program[-1]) and not self.flags.has("--print")

    @property
    def variables(self) -> dict[str, str]:
        """What an `env` before the client sets."""
        words = dropwhile(lambda word: os.path.basename(word) != "env", self.program[:-1])
        return {found[1]: found[2] for word in words if (found := _ASSIGNMENT.fullmatch(word))}

    def arguments(self, settings: str) -> list[str]:
        """Plain `json` keeps only the last turn's refusals, so the stream is always asked for."""
        ours = ["--output-format", "stream-json", "--verbose", "--settings", settings]
        theirs = self.flags.without("--output-format", "--verbose", "--settings")
        last = self.flags.options[-1].words if self.flags.options else ()
        end = len(theirs) - len(last) * (last[:1] == ("--",))
        return [*theirs[:end], *ours, *theirs[end:]]


def _is_client(word: str) -> bool:
    return bool(_CLIENT.fullmatch(os.path.basename(word))) and not os.path.isdir(word)


def given_settings(wiring: Wiring) -> Source | None:
    return next((source for source in wiring.sources if source.level == FLAG), None)


def merged_settings(wiring: Wiring, agent: str | None) -> dict[str, Any]:
    """The user's own --settings with ours.

    Only here does `disableAllHooks: false` outrank a local file's `true`, and no edit during the
    run reaches it. Claude Code runs a command once, in however many sources it stands.
    """
    given = given_settings(wiring)
    settings = copy.deepcopy(given.data) if given else {}
    settings["disableAllHooks"] = False
    if agent:
        settings.setdefault("env", {})["HEDGEROW_AGENT"] = agent
    for event, group in () if wiring.managed else entries().items():
        if not any(hook.source is given for hook in wiring.ours(event)):
            groups = settings.setdefault("hooks", {}).get(event)
            settings["hooks"][event] = [*groups, group] if is_array(groups) else [group]
    # In a file, a path rule with one slash starts at that file's folder, and ours is elsewhere.
    if given and given.file != "--settings":
        base, permissions = given.base.rstrip("/"), settings.get("permissions", {})
        for key in permissions.keys() & {"allow", "deny", "ask"}:
            permissions[key] = [_from_root(rule, base) for rule in permissions[key]]
    return settings


def _from_root(rule: object, base: str) -> object:
    found = _ANCHORED_RULE.match(rule) if isinstance(rule, str) else None
    return f"{found[1]}(/{base}/{found.string[found.end() :]}" if found else rule
