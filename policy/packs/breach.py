"""Try a pack's rules on a call, less those that its `refuse` entry excepts."""

from __future__ import annotations

from ..access import DELETE
from ..command_rules import names_command
from .activity import Change
from .command import CommandLine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from .activity import Activity
    from .catalog import Pack
    from .rule import PackRule


class Breach:
    """A rule that a call breaks, the `refuse` entry that turned it on, and the words to say so."""

    __slots__ = ("entry", "id", "instead", "what")

    def __init__(
        self, entry: Mapping[str, Any], rule: PackRule, culprit: CommandLine | Change
    ) -> None:
        self.entry = entry
        self.id = f"{entry['pack']}/{rule.id}"
        self.instead = " ".join(filter(None, (entry.get("instead"), rule.instead)))
        if isinstance(culprit, CommandLine):
            subject = " ".join(" ".join(culprit.words).split())
            if len(subject) > 120:  # Between words, since half of a secret would not be masked.
                subject = f"{subject[:121].rpartition(' ')[0]} …"
            subject = f"`{subject}`"
        else:
            verb = "deleting" if culprit.access.kind == DELETE else "writing"
            subject = f"{verb} {culprit.access.path}"
        self.what = f"{subject} {rule.reason}"


def breach_of(entry: Mapping[str, Any], pack: Pack, activity: Activity) -> Breach | None:
    """Return the first rule that is broken, and not excepted by the entry."""
    for rule in pack.rules:
        if rule.id in entry.get("except_ids", ()):
            continue
        culprits: list[CommandLine | Change] = [*filter(rule.refuses, activity.commands)]
        if rule.find:
            culprits += rule.find(activity)
        for culprit in culprits:
            if not _is_excepted(culprit, entry, activity):
                return Breach(entry, rule, culprit)
    return None


def _is_excepted(
    culprit: CommandLine | Change, entry: Mapping[str, Any], activity: Activity
) -> bool:
    """Whether an `except` pattern names the command, or each one that names the path."""
    patterns: list[list[str]] = entry.get("except_words", [])
    if not patterns:
        return False
    if isinstance(culprit, Change):
        naming = [each for each in activity.commands if culprit.access.path in each.words]
        return bool(naming) and all(_is_excepted(each, entry, activity) for each in naming)
    spellings = culprit.parsed.spellings
    return any(names_command(pattern, words) for pattern in patterns for words in spellings)
