"""What all commands share: finding the project, printing, and turning failures into messages."""

import json
import os
import select
import signal
import sys
from collections.abc import Callable
from typing import NoReturn

from ..common.errors import HedgerowError
from ..common.text import printable as printable
from ..policy.errors import ScopeError
from ..policy.project import SCOPE_FILE, Project


def current_project() -> Project:
    project = Project.around(os.getcwd(), os.environ)
    if project is None:
        raise ScopeError(f"no {SCOPE_FILE} here or above. Run `hedgerow install` in the project.")
    return project


def say(text: str = "") -> None:
    print("\n".join(map(printable, text.split("\n"))))


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def fail(message: str) -> NoReturn:
    print("\n".join(map(printable, f"hedgerow: {message}".split("\n"))), file=sys.stderr)
    sys.exit(2)


def run(app: Callable[[], object]) -> None:
    """Run a command. An expected failure is a message and exit 2."""
    signal.signal(signal.SIGPIPE, _end_if_unread)
    try:
        app()
    except HedgerowError as error:
        fail(str(error))
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _end_if_unread(*_: object) -> None:
    """A closed stdout ends us quietly, as it does cat. A child that left its stdin does not."""
    output = select.poll()
    output.register(1, select.POLLERR | select.POLLHUP)
    if output.poll(0):
        os._exit(128 + signal.SIGPIPE)
