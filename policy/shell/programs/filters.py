"""Programs that pass text on. Of those that drop lines we keep all, so no path is lost."""

from __future__ import annotations

from ...paths import UNKNOWN, is_known, join
from ..redirects import contents, leave_file
from ..state import read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..state import Stream
    from .invocation import Invocation


def inputs(call: Invocation, files: list[str]) -> list[Stream]:
    state = call.state
    return [
        state.stdin if file == "-" else contents(call.shell, state, join(call.cwd, file))
        for file in files or ["-"]
    ]


def concatenate(call: Invocation) -> None:
    call.use_operands()
    if call.state.out is not None and not call.given.has("-n", "-b", "-A"):
        for stream in inputs(call, call.given.operands):
            call.state.print(stream)


def some_lines(call: Invocation) -> None:
    call.use_options()
    call.use_operands()
    if call.state.out is not None and not call.given.has("-c", "--bytes", "--count"):
        for stream in inputs(call, call.given.operands):
            call.state.print(stream)


def shuffle(call: Invocation) -> None:
    if call.given.has("-e", "--echo"):
        call.use_options()
        call.state.print("\n".join(call.given.operands))
    else:
        some_lines(call)


def tee(call: Invocation) -> None:
    call.use_operands()
    for file in () if call.given.has("-a", "--append") else call.given.operands:
        leave_file(call.state, join(call.cwd, file), call.state.stdin)
    call.state.print(call.state.stdin)


def translate(call: Invocation) -> None:
    """`tr` between two plain lists of characters, such as a newline for a NUL."""
    from ..escapes import unescape

    sets, stdin = [unescape(each) for each in call.given.operands], call.state.stdin
    deletes = call.given.has("-d")
    if len(sets) == 2 - deletes and len(call.given.items) == 2 and is_known("".join(sets)):
        if not any("-" in each[1:-1] or "[" in each for each in sets) and sets[-1]:
            new = "" if deletes else sets[1].ljust(len(sets[0]), sets[1][-1])
            table = {ord(c): new[n : n + 1] for n, c in enumerate(sets[0])}
            call.state.print(lambda: read(stdin).translate(table))
            return
    call.state.print(UNKNOWN)
