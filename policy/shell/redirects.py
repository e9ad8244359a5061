"""Redirections: the files that they open, and the text that flows through them."""

from __future__ import annotations

from ..access import READ, WRITE, Access
from ..fs.disk import DESCRIPTORS, FILE, FOLDER, Node
from ..fs.paths import UNKNOWN, is_known, last_name, parent
from .expand.words import fields, string
from .limits import MAX_APPENDED
from .state import read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .interpreter import Interpreter
    from .state import State, Stream
    from .syntax.tree import Redirect


def redirected(
    shell: Interpreter,
    state: State,
    redirects: list[Redirect],
    body: Callable[[State], list[State]],
) -> list[State]:
    if not redirects:
        return body(state)
    stdin, out, file = state.stdin, state.out, None
    diverted = False
    for redirect in redirects:
        operator = redirect.operator
        to_stdin = operator[0] == "<" and redirect.descriptor in ("", "0")
        to_stdout = operator[0] != "<" and redirect.descriptor in ("", "1")
        if operator.startswith("<<"):
            text = string(shell, state, redirect.target) + ("\n" if operator == "<<<" else "")
            state.stdin = text if to_stdin else state.stdin
            continue
        for path in fields(shell, state, [redirect.target]):
            if operator.endswith("&") and (
                path.rstrip("-").isdigit() or path == "-" or path == UNKNOWN
            ):
                state.stdin = UNKNOWN if to_stdin else state.stdin
                if to_stdout and path != "1":
                    diverted, file, state.out = True, None, None
            elif not path.startswith(("/dev/tcp/", "/dev/udp/")):  # Bash's sockets, not files.
                kind = READ if operator in ("<", "<&") else WRITE
                shell.effects.add(Access(kind, path, state.cwd, state.disk))
                if operator == "<":
                    number = redirect.descriptor or "0"
                    shell.opened.append((number, Access(WRITE, path, state.cwd, state.disk)))
                state.stdin = contents(shell, state, path) if to_stdin else state.stdin
                if to_stdout and path != "/dev/stdout":
                    kept = contents(shell, state, path) if operator.endswith(">>") else ""
                    kept = kept if isinstance(kept, str) and len(kept) < MAX_APPENDED else UNKNOWN
                    diverted, file, state.out = True, state.disk.real(path, state.cwd), (kept,)
    changed_stdin = state.stdin is not stdin
    results = body(state)
    for result in results:
        if file:
            leave_file(result, file, result.printed())
        result.out = out if diverted else result.out
        result.stdin = stdin if changed_stdin else result.stdin
    return results


def note_reopening(shell: Interpreter) -> None:
    """On Linux, writing to /dev/fd/3 opens anew the file that 3 was only opened to read."""
    changes = [access for access in shell.effects.accesses if access.kind == WRITE]
    places = [access.disk.real(access.path, access.cwd) for access in changes]
    # A descriptor can be copied, so all that were read count, unless only the output is written.
    if any(parent(at) in DESCRIPTORS and last_name(at) not in ("1", "2") for at in places):
        numbers = {number for number, _ in shell.opened}
    else:
        numbers = {"1", "2"}
    for number, write in shell.opened:
        if number in numbers:
            shell.effects.add(write)


def contents(shell: Interpreter, state: State, path: str) -> Stream:
    """What a file holds, if this very command put it there. We never open one to see."""
    if path in ("/dev/stdin", "/dev/fd/0"):
        return state.stdin
    if path in shell.streams:
        return lambda: read(shell.streams[path])
    return "" if path == "/dev/null" else state.disk.find(path, state.cwd).text


def leave_file(state: State, path: str, text: Stream = UNKNOWN) -> None:
    """Note that a file now exists."""
    place = state.disk.real(path, state.cwd)
    if is_known(place) and not place.startswith(("/dev/", "/proc/")):
        if state.disk.find(place).kind != FOLDER:
            known = isinstance(text, str) and not text.startswith(UNKNOWN)
            state.disk = state.disk.put(place, Node(FILE, str(text) if known else UNKNOWN))
