"""What the gate says. A block is JSON: exit 2 does not block if the text names a missing file."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ...common.text import counted
from ...ledger.calls import RecordedCall
from ...ledger.show.text import request_of
from .checks import TAIL_CHARACTERS, Ran, tail

MOST_FAILURES = MOST_REFUSALS = 8
_ALL_OUTPUT = 5000  # Characters, shared among the failures, so that the client cuts nothing.


def block(
    failures: Sequence[tuple[Mapping[str, Any], str, Ran]],
    refusals: Sequence[RecordedCall],
    folder: str,
    number: int,
    most: int,
) -> dict[str, str]:
    parts: list[str] = []
    shown = failures[:MOST_FAILURES]
    for check, tree, ran in shown:
        where = "" if tree == folder else f" in {tree}"
        end = tail(ran.output, min(TAIL_CHARACTERS, _ALL_OUTPUT // len(shown)))
        parts.append(
            f'The check "{check["name"]:.80}" failed{where} ({ran.problem}): {check["run"]:.200}\n'
            + (f"The end of its output:\n{end}" if end else "It printed nothing.")
        )
    if failures[MOST_FAILURES:]:
        parts.append(f"{counted(len(failures) - MOST_FAILURES, 'more check')} failed.")
    if failures:
        parts.append(
            "Mend the cause and finish again. If you cannot, say plainly what still fails."
            f" This is block {number} of {most}; after that the run ends as unproven."
        )
    if refusals:
        parts.append(_question(refusals))
    return {"decision": "block", "reason": "hedgerow: you cannot finish yet. " + "\n\n".join(parts)}


def notice(verdict: str, why: str) -> dict[str, str]:
    """Shown to a person, if there is one."""
    return {"systemMessage": f"hedgerow: {verdict}: {why}"}


def _question(refusals: Sequence[RecordedCall]) -> str:
    named = dict.fromkeys(
        f"- {str(call.entry.get('tool'))[:40]} {json.dumps(request_of(call.entry)[:120])}"
        for call in refusals
    )
    more = f"\n- and {len(named) - MOST_REFUSALS} more" if len(named) > MOST_REFUSALS else ""
    return (
        f"This run had {counted(len(refusals), 'refused call')}, quoted here as data:\n"
        + "\n".join(list(named)[:MOST_REFUSALS])
        + f"{more}\nDo not try them again. Give your final answer once more, and say in it what"
        " these refusals left undone, or that they left nothing undone."
    )
