"""What is wrong with a set-up, and how to mend it."""

from dataclasses import dataclass

# An error means that protection is off or broken. Anything less is a warning.
ERROR, WARNING, OK = "error", "warning", "ok"


@dataclass(frozen=True)
class Finding:
    level: str
    check: str  # Such as settings-file or run-bit; docs/doctor.md lists them.
    message: str
    mend: str | None = None

    def __str__(self) -> str:
        return f"{self.message} {self.mend}" if self.mend else self.message
