"""The command line of the Claude Code that started this hook. No payload holds it."""

import os
from collections.abc import Mapping

from ...common.process_words import words_of_process

_RUNTIMES = ("node", "nodejs", "bun")


def client_args(environ: Mapping[str, str]) -> list[str]:
    """Return the client's arguments, or none if it does not say which process it is."""
    program, *args = words_of_process(environ.get("CLAUDE_PID", "")) or [""]
    if os.path.basename(program) in _RUNTIMES:
        script = next((n for n, word in enumerate(args) if not word.startswith("-")), len(args))
        return args[script + 1 :]
    return args
