"""`cd`, `pushd` and `popd`."""

from __future__ import annotations

from os.path import normpath

from ...access import ENTER, Access
from ...fs.disk import FILE, FOLDER
from ...fs.paths import UNKNOWN, UNSET, is_known, join

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..interpreter import Interpreter
    from ..state import State


def cd(shell: Interpreter, state: State, words: list[str]) -> list[State]:
    options, operands = _sorted(words)
    target = operands[0] if operands else state.text("HOME")
    if target == "-":
        target = state.text("OLDPWD")
        state.print(target + "\n")
    physical = "P" in options or "physical" in state.options
    results = _enter(shell, state, target, physical=physical)
    if len(operands) > 1:  # Bash refuses this, but zsh does not.
        state.status = None
    return results


def pushd(shell: Interpreter, state: State, words: list[str]) -> list[State]:
    options, operands = _sorted(words)
    here, stack = state.text("PWD"), state.folders
    if options or (operands and operands[0].startswith("+")):
        target, stack = UNKNOWN, [UNKNOWN] * len(stack)
    elif operands:
        target = state.text("OLDPWD") if operands[0] == "-" else operands[0]
    elif stack:
        target, stack = stack[0], stack[1:]
    else:
        return _fail(state)
    results = _enter(shell, state, target)
    for result in results:
        result.folders = [here, *stack] if result.status else result.folders
    state.print(UNKNOWN)
    return results


def popd(shell: Interpreter, state: State, words: list[str]) -> list[State]:
    if not state.folders:
        return _fail(state)
    target, *state.folders = state.folders
    state.print(UNKNOWN)
    return _enter(shell, state, UNKNOWN if words[1:] else target)


def _sorted(words: list[str]) -> tuple[str, list[str]]:
    options, rest = "", words[1:]
    while rest and rest[0].startswith("-") and rest[0] != "-":
        option, *rest = rest
        if option == "--":
            break
        options += option
    return options, rest


def _enter(shell: Interpreter, state: State, target: str, *, physical: bool = False) -> list[State]:
    if not target:
        return [state]
    disk, here = state.disk, state.text("PWD")
    if disk.real(here) != state.cwd:  # PWD was assigned to, or its folder was moved.
        here = state.cwd
    if not target.startswith(("/", "./", "../")) and target not in (".", ".."):
        bases = filter(None, state.text("CDPATH").split(":"))
        found = (join(base, target) for base in bases)
        target = next((at for at in found if disk.find(at, state.cwd).kind == FOLDER), target)
    # `cd link/..` is textual, unless that leads nowhere.
    path = normpath(join(here, target)) if is_known(target + here) else join(here, target)
    if target.startswith(UNKNOWN) or not is_known(target[:1]):
        path = target
    elif physical or (
        disk.find(path).kind != FOLDER and disk.find(target, state.cwd).kind == FOLDER
    ):
        path, physical = join(state.cwd, target), True
    shell.effects.add(Access(ENTER, path, state.cwd, disk))
    kind = disk.find(path).kind
    # What a program was told to write is noted as a file, but may as well be a folder.
    if kind == FILE and not disk.is_changed(disk.real(path)):
        return _fail(state)
    # A folder that is not there yet may have been made by a program, or the `cd` may fail.
    failed = [] if kind == FOLDER or not is_known(path) else _fail(state.copy())
    for way in failed if shell.has_built else ():
        way.disk = disk.doubted()
    if UNSET in target:  # With the variable empty, it goes elsewhere or nowhere.
        empty = target.replace(UNSET, "")
        real = not empty or disk.find(empty, state.cwd).kind == FOLDER
        failed = _enter(shell, state.copy(), empty) if real else _fail(state.copy())
    state.cwd = disk.real(path) if is_known(path) else path if path.startswith("/") else UNKNOWN
    state.variables |= {"OLDPWD": here, "PWD": state.cwd if physical else path}
    return [state, *failed]


def _fail(state: State) -> list[State]:
    state.status = False
    return [state]


BUILTINS = {"cd": cd, "pushd": pushd, "popd": popd}
