"""Run an outside program on a note: the operator's anchor command, or ssh-keygen."""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
from dataclasses import dataclass


@dataclass(frozen=True)
class Ended:
    problem: str | None  # in our own words, so fit for the ledger
    output: str = ""
    complaint: str = ""  # the program's last words, which may hold anything

    def __str__(self) -> str:
        return f"{self.problem}: {self.complaint}" if self.complaint else str(self.problem)


def run(argv: list[str], text: str, seconds: float, folder: str | None = None) -> Ended:
    """Feed `text` to a program. It has no terminal to prompt on, and `seconds` to finish."""
    # Files, not pipes: a child that stays behind, like ssh's shared connection, holds pipes open.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        try:
            process = subprocess.Popen(
                argv,
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=err,
                cwd=folder,
                start_new_session=True,
            )
        except OSError as error:
            return Ended(f"could not be started ({error.strerror})")
        try:
            process.communicate(text.encode(), seconds)
        except subprocess.TimeoutExpired:
            return Ended(f"took more than {seconds:g} seconds")
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        out.seek(0)
        err.seek(0)
        return Ended(
            f"ended with exit {process.returncode}" if process.returncode else None,
            out.read(1 << 16).decode(errors="replace"),
            err.read(1 << 16).decode(errors="replace").strip().rpartition("\n")[2][:300],
        )
