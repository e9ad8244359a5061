"""What is wrong with a set-up, and how to mend it."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from .text import counted

# An error means that protection is off or broken. Anything less is a warning.
ERROR, WARNING, OK = "error", "warning", "ok"


@dataclass(frozen=True)
class Finding:
    level: str
    check: str  # Such as settings-file or run-bit; docs/doctor.md lists them.
    message: str
    mend: str | None = None

    @classmethod
    def of(cls, failure: object, check: str, mend: str | None = None) -> "Finding":
        """An error from one of hedgerow's own messages, whose last sentence is their mend."""
        text = re.sub(r"(?<![.?])\n", ". ", str(failure)).replace("\n", " ")
        found = re.fullmatch(r"(.*[.?]) ([A-Z].*)", text)
        return cls(ERROR, check, found[1], found[2]) if found else cls(ERROR, check, text, mend)

    def __str__(self) -> str:
        return f"{self.message} {self.mend}" if self.mend else self.message


def report(project: str, found: list[Finding]) -> dict[str, object]:
    return {
        "project": project,
        "ok": all(each.level != ERROR for each in found),
        "findings": [asdict(each) for each in found if each.level != OK],
        "sound": {each.check: each.message for each in found if each.level == OK},
    }


def table(found: list[Finding]) -> Iterator[str]:
    width = max(len(each.check) for each in found)
    for each in found:
        yield f"{each.level:<7}  {each.check:<{width}}  {each.message}"
        if each.mend:
            yield f"{'':<7}  {'':<{width}}  {each.mend}"
    yield from ("", _summary(found))


def _summary(found: list[Finding]) -> str:
    errors, warnings = (sum(each.level == level for each in found) for level in (ERROR, WARNING))
    if errors:
        counts = f"{counted(errors, 'error')}, {counted(warnings, 'warning')}"
        return f"Protection is off or broken: {counts}."
    return (
        f"Protection is on, with {counted(warnings, 'warning')}."
        if warnings
        else "Protection is on."
    )
