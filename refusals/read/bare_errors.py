"""Tell a hook's refusal from a tool's failure, where the client marks neither.

Older clients give the model a hook's reason with nothing before it, so it can be any text at all.
"""

import re
from functools import lru_cache

from ...clients.claude.refusal_texts import TOOL_ERROR

FAILURE, REFUSAL, UNCLEAR = range(3)
# The oldest clients that were seen to do each of these. A hook's reason then needs no guessing.
_MARKS_HOOKS = (2, 1, 200)
_LISTS_HOOKS = (2, 1, 140)  # In a result's `permission_denials`.
_GIVES_EXIT_CODES = (2, 1, 0)  # Before it, a failed command's error may be only what it printed.

_FAILURE = re.compile(
    rf"{TOOL_ERROR}|(?:Error: )?(?:Exit code |E[A-Z]{{3,}}\b|\[Request interrupted|Interrupted"
    r"|Command (?:timed out|was aborted|failed)|File (?:does not|has|content)|String (?:to|not)"
    r"|Found \d+ matches|No such tool|InputValidationError|MCP error|Request failed|getaddrinfo"
    r"|timeout of |Ripgrep |Path does not|Directory does not)"
)
_REFUSING = re.compile(
    r"\b(?:blocked|denied|refus|forbid|prohibit|not (?:allowed|permitted)|disallowed)", re.I
)
# These pass on no other program's words, as a fetch or an MCP tool does.
_OWN_WORDS = ("Edit", "Glob", "Grep", "MultiEdit", "NotebookEdit", "Read", "Write")


@lru_cache(maxsize=16)
def version_in(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,9}", text)[:3]))


def kind_of(text: str, tool: str, version: tuple[int, ...], *, has_results: bool) -> int:
    """Say what an error is that has none of the known wordings of a refusal.

    `has_results` is true of a stream, whose results name the refusals, and not of a transcript.
    """
    if has_results and (not version or version >= _LISTS_HOOKS):
        return FAILURE
    if version >= _MARKS_HOOKS or not text or _FAILURE.match(text):
        return FAILURE
    is_a_hooks = tool in _OWN_WORDS or (tool == "Bash" and version >= _GIVES_EXIT_CODES)
    return REFUSAL if is_a_hooks and _REFUSING.search(text[:500]) else UNCLEAR
