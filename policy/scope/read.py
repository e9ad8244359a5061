"""Read a scope's text, and the compiled scopes in the state folder. store.py writes those."""

from __future__ import annotations

import os
import stat

from ...common.lean import loads
from ...common.text import decode
from ..errors import ScopeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..project import Project

# In the state folder, these keep the compiled form of a text that nobody has accepted.
DRIFT_FILE = "drift.json"
USER_DRIFT_FILE = "user-drift.json"
MAX_SCOPE = 1 << 20


def read_own_source(project: Project) -> str:
    """Return the text of the project's scope file, the same with or without a BOM or CRLF."""
    file = project.scope_file
    try:
        if not stat.S_ISREG(os.stat(file).st_mode):
            raise ScopeError(f"{file} is not a file. Remove it and run `hedgerow install`.")
        with open(file, "rb") as stream:
            data = stream.read(MAX_SCOPE + 1)
        if len(data) > MAX_SCOPE:
            raise ScopeError(f"{file} is over {MAX_SCOPE >> 20} MB. Use * to shorten its lists.")
        return decode(data).replace("\r\n", "\n")
    except FileNotFoundError:
        raise ScopeError(f"{file} is missing. Restore it, or run `hedgerow install`.") from None
    except OSError as error:
        raise ScopeError(f"{file}: {error.strerror}. Make it readable.") from None
    except UnicodeDecodeError:
        raise ScopeError(f"{file} is not UTF-8. Save it as UTF-8.") from None


def read_own(project: Project) -> dict[str, Any] | None:
    """Return the scope that was accepted for this very project, if one was."""
    file = project.accepted_file
    accepted = read_compiled(project, file)
    if accepted is None and os.path.lexists(file):
        raise ScopeError(
            f"{file} is damaged, unreadable or from a newer hedgerow."
            f" A person must run `{project.accept_command}` in the project."
        )
    return accepted


def read_compiled(project: Project, file: str) -> dict[str, Any] | None:
    """Return a stored scope. None if it is missing, damaged, newer or another project's."""
    try:
        with open(file, "rb") as stream:
            compiled = loads(stream.read().decode())
        return compiled if (compiled["format"], compiled["project"]) == (1, project.root) else None
    except (OSError, ValueError, LookupError, TypeError):
        return None
