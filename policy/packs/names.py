"""Check the names of packs and rules that a person has written, and suggest the right one."""

from collections.abc import Sequence
from difflib import get_close_matches

from .catalog import NAMES, Pack
from .index import PACKS


def check_pack(name: str) -> str:
    """Return the name, or raise ValueError if there is no such pack."""
    if name not in NAMES:
        raise ValueError(f'there is no pack "{name}"; {_suggestion(name, NAMES)}')
    return name


def rule_id(pack: str, exception: str) -> str | None:
    """Return the rule that an item of `except` names, or None if it is a command pattern.

    A single word must be an id or one of the pack's programs, so that a misspelt id is caught.
    """
    ids = [rule.id for rule in Pack(pack).rules]
    name = exception.removeprefix(f"{pack}/")
    if name in ids:
        return name
    if " " in exception or "*" in exception or exception in programs_of(pack):
        return None
    raise ValueError(f'the pack {pack} has no rule "{exception}"; {_suggestion(name, ids)}')


def programs_of(pack: str) -> list[str]:
    """Return the programs that a pack has rules for."""
    return [name for name in PACKS[pack][1] if name[0].isalpha()]


def _suggestion(name: str, known: Sequence[str]) -> str:
    near = get_close_matches(name.lower(), known, n=1)
    return f"did you mean {near[0]}?" if near else f"use {', '.join(known)}"
