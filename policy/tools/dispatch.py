"""Hand a tool call to the code that reads that tool."""

from __future__ import annotations

from ..access import Access
from ..effects import Effects
from ..errors import LanguageError, ShellError
from .call import FILE_TOOLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..project import Project
    from .call import Call


def effects_of(call: Call, project: Project) -> Effects:
    """Return all that a call may do. Each tool's reader is imported only when it is needed."""
    effects = Effects()
    if call.tool in FILE_TOOLS:
        key, kind = FILE_TOOLS[call.tool]
        effects.add(Access(kind, call.tidy(call.text(key), project), call.cwd, project.disk))
    elif call.tool == "Bash" or (call.tool == "Monitor" and "command" in call.input):
        from ..shell.interpreter import interpret

        command = "" if call.input.get("command") == "" else call.text("command")
        try:
            interpret(command, call.cwd, project, effects)
        except ShellError as error:
            effects.unread = error
        if effects.discards:
            from ..discards import with_discarded_files

            effects.accesses = with_discarded_files(effects, project)
    elif call.tool == "PowerShell":
        effects.unread = LanguageError("PowerShell is not analysed")
    elif call.tool == "Glob":
        from .search import glob

        glob(call, project, effects)
    elif call.tool == "Grep":
        from .search import grep

        grep(call, project, effects)
    else:
        from .mcp import add_accesses

        add_accesses(call, project, effects)
    return effects
