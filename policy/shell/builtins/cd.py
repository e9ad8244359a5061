"""`cd`, `pushd` and `popd`.

A `cd` to a folder that does not exist is followed both as failing and as succeeding. If an earlier
program may have made the folder, the failing case is refused only for a path that a rule protects,
or for a change to a file that exists.
"""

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
    options, operands = _options_and_operands(words)
    target = operands[0] if operands else state.text("HOME")
    if len(operands) == 2 and "zsh" in state.options:  # `cd old new` edits the present path.
        target = state.text("PWD").replace(operands[0], operands[1], 1)
    elif target == "-":
        target = state.text("OLDPWD")
        state.print(target + "\n")
    physical = "P" in options or "physical" in state.options
    results = _enter(shell, state, target, physical=physical)
    if len(operands) > 1:  # Bash refuses this, but zsh does not.
        state.status = None
    return results


def pushd(shell: Interpreter, state: State, words: list[str]) -> list[State]:
    options, operands = _options_and_operands(words)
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
        if result.status:
            result.folders = [here, *stack]
    state.print(UNKNOWN)
    return results


def popd(shell: Interpreter, state: State, words: list[str]) -> list[State]:
    if not state.folders:
        return _fail(state)
    target, *state.folders = state.folders
    state.print(UNKNOWN)
    return _enter(shell, state, UNKNOWN if words[1:] else target)


def _options_and_operands(words: list[str]) -> tuple[str, list[str]]:
    options, rest = "", words[1:]
    while rest and rest[0].startswith("-") and rest[0] != "-":
        option, *rest = rest
        if option == "--":
            break
        options += option
    return options, rest


def _enter(shell: Interpreter, state: State, target: str, *, physical: bool = False) -> list[State]:
    """Change folder. Return the state in which that worked, and any in which it did not."""
    if not target:
        return [state]
    disk, here = state.disk, state.text("PWD")
    if disk.real(here) != state.cwd:  # PWD was assigned to, or its folder was moved.
        here = state.cwd
    target = _along_cdpath(state, target)
    path, physical = _destination(state, here, target, physical)
    shell.effects.add(Access(ENTER, path, state.cwd, disk))
    kind = disk.find(path).kind
    # What a program was told to write is noted as a file, but may as well be a folder.
    if kind == FILE and not disk.is_changed(disk.real(path)):
        return _fail(state)
    others: list[State] = []
    if UNSET in target:  # With the variable empty, it goes elsewhere or nowhere.
        rest = target.replace(UNSET, "")
        exists = not rest or disk.find(rest, state.cwd).kind == FOLDER
        others = _enter(shell, state.copy(), rest) if exists else _fail(state.copy())
    elif kind != FOLDER and is_known(path):
        # A folder that is not there yet may have been made by a program, or the `cd` may fail.
        failed = state.copy()
        if shell.has_built:
            failed.disk = disk.doubted()
        others = _fail(failed)
    if is_known(path):
        state.cwd = disk.real(path)
    else:
        state.cwd = path if path.startswith("/") else UNKNOWN
    state.variables |= {"OLDPWD": here, "PWD": state.cwd if physical else path}
    return [state, *others]


def _along_cdpath(state: State, target: str) -> str:
    """Return the first folder of this name under CDPATH, or else the name itself."""
    if target.startswith(("/", "./", "../")) or target in (".", ".."):
        return target
    for base in state.text("CDPATH").split(":"):
        if base and state.disk.find(join(base, target), state.cwd).kind == FOLDER:
            return join(base, target)
    return target


def _destination(state: State, here: str, target: str, physical: bool) -> tuple[str, bool]:
    """Return the path that `cd` goes to, and whether links in it are resolved before `..` is."""
    if not is_known(target[0]):
        return target, physical
    if not physical:
        # `cd link/..` is textual, unless that leads nowhere.
        path = normpath(join(here, target)) if is_known(target + here) else join(here, target)
        disk = state.disk
        if disk.find(path).kind == FOLDER or disk.find(target, state.cwd).kind != FOLDER:
            return path, False
    return join(state.cwd, target), True


def _fail(state: State) -> list[State]:
    state.status = False
    return [state]


BUILTINS = {"cd": cd, "pushd": pushd, "popd": popd}
