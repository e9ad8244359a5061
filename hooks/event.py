"""What every hook gets, and the hand-over to the module of its event."""

from __future__ import annotations

import os
import sys

from ..common.json_types import is_object
from ..common.lean import loads
from ..policy.errors import CallError
from ..policy.project import Project

MAX_INPUT = 64 << 20


class Event:
    """One run of a hook. `payload` is empty until `read` succeeds."""

    __slots__ = ("agent", "environ", "payload", "project")

    def __init__(self) -> None:
        self.environ = os.environ
        self.agent = self.environ.get("HEDGEROW_AGENT") or None
        self.payload: dict[str, object] = {}
        folder = self.environ.get("CLAUDE_PROJECT_DIR")
        if not folder:
            raise CallError("CLAUDE_PROJECT_DIR is not set. Claude Code sets it for its hooks.")
        self.project = Project(folder, self.environ)

    def read(self) -> dict[str, object]:
        """Read the payload from standard input, once."""
        data = sys.stdin.buffer.read(MAX_INPUT + 1)
        if len(data) > MAX_INPUT:
            raise CallError(f"the call is over {MAX_INPUT >> 20} MB. Split it into smaller calls.")
        try:
            payload = loads(data.decode("utf-8", "surrogatepass"))
        except RecursionError:
            raise CallError("the hook's input is nested too deeply.") from None
        except ValueError as error:
            raise CallError(f"the hook's input is not JSON ({error}).") from None
        if not is_object(payload):
            raise CallError("the hook's input is not a JSON object.")
        self.payload = payload
        return payload


def serve(name: str, libraries: str) -> None:
    """Call `handle(event)` in the module of the event `name`; exit with the code it returns."""
    # Last on the path, and only searched when a changed scope has to be compiled.
    sys.path += filter(None, libraries.split(":"))
    module = __import__(f"{__package__}.{name.replace('-', '_')}", fromlist=["handle"])
    os._exit(module.handle(Event()) or 0)  # Tearing the interpreter down would take a millisecond.
