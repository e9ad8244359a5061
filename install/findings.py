"""What is wrong with a set-up, and how to mend it."""

from dataclasses import dataclass

from ..ledger.findings import counted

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
        cause, _, last = " ".join(str(failure).split("\n")).rpartition(". ")
        return cls(ERROR, check, f"{cause}.", last) if cause else cls(ERROR, check, last, mend)

    def __str__(self) -> str:
        return f"{self.message} {self.mend}" if self.mend else self.message


def summary(found: list[Finding]) -> str:
    errors, warnings = (sum(each.level == level for each in found) for level in (ERROR, WARNING))
    if errors:
        counts = f"{counted(errors, 'error')}, {counted(warnings, 'warning')}"
        return f"Protection is off or broken: {counts}."
    return (
        f"Protection is on, with {counted(warnings, 'warning')}."
        if warnings
        else "Protection is on."
    )
