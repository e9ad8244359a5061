"""Apply the pack `unsaved` to what a snapshot could not take."""

from __future__ import annotations

from ..command_rules import names_command
from ..decision import Refusal
from .tables.unsaved import RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from ..effects import Effects
    from ..scope.scope import Scope

PACK = "unsaved"


def refusal_of_unsaved(scope: Scope, lost: Mapping[str, str], effects: Effects) -> Refusal | None:
    """Refuse a call if the scope has the pack. `lost` gives the reason for each unsaved path."""
    for entry in scope.refuse:
        if entry.get("pack") == PACK and not _is_excepted(entry, effects):
            (rule,), path = RULES, min(lost)
            more = f", and {len(lost) - 1:,} more" if len(lost) > 1 else ""
            return Refusal(
                scope,
                entry["name"],
                what=f"it {rule.reason}: {path} ({lost[path]}){more}",
                instead=" ".join(filter(None, (entry.get("instead"), rule.instead))),
                pack_rule=f"{PACK}/{rule.id}",
            )
    return None


def _is_excepted(entry: Mapping[str, Any], effects: Effects) -> bool:
    patterns: list[list[str]] = entry.get("except_words", [])
    return bool(entry.get("except_ids")) or any(
        names_command(pattern, words) for pattern in patterns for words in effects.spellings()
    )
