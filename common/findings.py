"""What is wrong with a set-up, and how to fix it."""

import re
from dataclasses import dataclass

# An error means that protection is off or broken. Anything less is a warning.
ERROR, WARNING, OK = "error", "warning", "ok"


@dataclass(frozen=True)
class Finding:
    level: str
    check: str  # Such as settings-file or run-bit; docs/doctor.md lists them.
    message: str
    fix: str | None = None

    @classmethod
    def from_error(cls, error: object, check: str, fix: str | None = None) -> "Finding":
        """Turn one of hedgerow's own error messages into a finding.

        Their last sentence says how to fix the error. `fix` is for a message of one sentence.
        """
        text = re.sub(r"(?<![.?])\n", ". ", str(error)).replace("\n", " ")
        if parts := re.fullmatch(r"(?P<message>.*[.?]) (?P<fix>[A-Z].*)", text):
            return cls(ERROR, check, parts["message"], parts["fix"])
        return cls(ERROR, check, text, fix)

    def __str__(self) -> str:
        return f"{self.message} {self.fix}" if self.fix else self.message
