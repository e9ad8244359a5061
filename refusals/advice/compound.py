"""The allow rules that would let one compound command run, such as `npm test | tee log`.

Claude Code matches each simple command by itself, with the variables set before it, and takes a
redirect for an edit of its file. So a form needs a rule for each part that is refused alone.
It can match a loop or `$( )` only as one fixed text, which the next item defeats: none is offered.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from ...clients.claude.permissions.bash_syntax import CommandSyntax
from ...clients.claude.permissions.load import Permissions
from ...clients.claude.permissions.operands import core
from ...clients.claude.permissions.predict import RUNS, answer
from ...common.json_types import as_string
from ..rejudge import RefusedCall
from . import program_risks
from .group import Words

# In a rule these are a wildcard or need escaping, and in a command they are no fixed text.
_NOT_LITERAL = re.compile(r"[*()\\$`\x00-\x1f]")
_LONGEST_RULE = 200


class OfferedRule(NamedTuple):
    text: str
    warning: str | None = None


class RefusedPart(NamedTuple):
    """A simple command that no rule allows yet."""

    settings: Words  # The NAME=VALUE words before it, as typed.
    typed: Words
    words: Words  # Without their quotes.


class CompoundForm(NamedTuple):
    """What stands between a compound command and running."""

    parts: tuple[RefusedPart, ...]
    files: tuple[str, ...]  # That it redirects to.

    @classmethod
    def of(cls, case: RefusedCall, permissions: Permissions) -> "CompoundForm | None":
        """Return None if no rules could allow the command."""
        call = case.call
        syntax = CommandSyntax(as_string(call.input.get("command")), permissions.project.home)
        if syntax.forms or "loop" in case.diagnosis.shape.constructs:
            return None
        parts: list[RefusedPart] = []
        for part in syntax.parts:
            words = core(part)
            alone = {"command": " ".join(word.typed for word in words)}
            if words and answer(permissions, "Bash", alone, call.cwd).verdict != RUNS:
                start = len(part.settings) if words[: len(part.settings)] == part.settings else 0
                typed = tuple(word.typed for word in words)
                values = tuple(word.value for word in words[start:])
                parts.append(RefusedPart(typed[:start], typed[start:], values))
        written = (word.value for part in syntax.parts for word in part.writes)
        files = (call.tidy(file, permissions.project) for file in written)
        return cls(tuple(parts), tuple(dict.fromkeys(files)))

    @property
    def outline(self) -> object:
        """What the commands of one form share: all but the arguments of their programs."""
        return self.files, *((part.settings, program_risks.head(part.words)) for part in self.parts)


def rules_for(
    forms: Sequence[CompoundForm], edit_rule: Callable[[str], str | None]
) -> list[OfferedRule] | None:
    """Return the rules that allow these commands of one outline, or None if any would be wide."""
    same_places = zip(*(form.parts for form in forms), strict=True)
    found = [*map(_for_part, same_places), *_for_files(forms[0].files, edit_rule)]
    rules = [rule for rule in found if rule]
    return list(dict.fromkeys(rules)) if len(rules) == len(found) else None


def _for_files(
    files: Words, edit_rule: Callable[[str], str | None]
) -> Iterator[OfferedRule | None]:
    for file in files:
        text = edit_rule(file)
        yield OfferedRule(text) if text else None


def _for_part(parts: Sequence[RefusedPart]) -> OfferedRule | None:
    """Return a rule for a part's very text or, if its arguments vary, for how they all start."""
    first = parts[0]
    columns = zip(*(part.typed for part in parts), strict=False)
    shared = sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))
    is_exact = all(len(part.typed) == shared for part in parts)
    words, text = first.words[:shared], " ".join((*first.settings, *first.typed[:shared]))
    if not words or _NOT_LITERAL.search(text) or len(text) > _LONGEST_RULE:
        return None
    if program_risks.runs_its_input(words) or not (is_exact or program_risks.is_one_job(words)):
        return None
    return OfferedRule(
        f"Bash({text})" if is_exact else f"Bash({text} *)", program_risks.warning(words)
    )
