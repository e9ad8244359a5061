"""Loops: item by item where the items are known, and in summary where they are not."""

from __future__ import annotations

from ..fs.paths import UNKNOWN, is_known, parent
from .expand.words import fields
from .limits import MAX_PASSES
from .state import common_start, join_ways, read
from .syntax import tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .interpreter import Interpreter
    from .state import State


def loop(shell: Interpreter, state: State, command: tree.For | tree.While) -> list[State]:
    if isinstance(command, tree.For):
        items = (
            state.arguments[1:] if command.words is None else fields(shell, state, command.words)
        )
        return _each(shell, state, command, items)
    if _reads_a_line(command.condition) and not command.until:
        text = read(state.stdin)
        lines = text.split("\0") if "\0" in text else text.split("\n")
        if text != UNKNOWN:
            return _each(shell, state, command, list(filter(None, lines)))
    return _repeat(shell, state, command)


def one_by_one(shell: Interpreter, items: list[str]) -> Iterator[str]:
    """The items or, once the call's passes are used up, fewer that stand for the rest."""
    for number, item in enumerate(items):
        if shell.budget.passes >= MAX_PASSES:
            yield from _summed_up(shell, items[number:])
            return
        shell.budget.passes += 1
        yield item


def _summed_up(shell: Interpreter, items: list[str]) -> list[str]:
    """Return the items that the scope may restrict, and a stand-in for each folder's worth."""
    from ..sampling.of_list import telling

    commands = shell.effects.commands
    cwd = commands[-1].cwd if commands else shell.project.root
    kept = telling(shell.effects.scopes, shell.project.disk, cwd, items)
    groups: dict[object, list[str]] = {}
    for item in items:
        groups.setdefault((parent(item), item.isdigit()), []).append(item)
    summaries = [group[0] if len(group) == 1 else common_start(*group) for group in groups.values()]
    return kept + (summaries if len(summaries) < 200 else [common_start(*items)])


def _each(
    shell: Interpreter, state: State, command: tree.For | tree.While, items: list[str]
) -> list[State]:
    """Follow a loop once for each item."""
    if not items:  # Judge the body all the same, and forget the result.
        _one_pass(shell, command, UNKNOWN, [state.copy()], state.copy())
        return [state]
    going, done = [state], list["State"]()
    if not all(map(is_known, items)):
        done.append(state.copy())  # There may be no item at all.
    for item in one_by_one(shell, items):
        ends = _one_pass(shell, command, item, going, (going or done)[0].copy())
        going, done = _sort(ends, done)
    return going + done


def _one_pass(
    shell: Interpreter, command: tree.For | tree.While, item: str, going: list[State], spare: State
) -> list[State]:
    """Follow the body for one item. If no state is still in the loop, judge it in `spare`."""
    for way in (*going, spare):
        if isinstance(command, tree.For):
            way.assign(command.name, item)
        else:
            way.stdin = item + "\n"
    if isinstance(command, tree.While):
        after_reading = shell.run_each(command.condition, going or [spare], spare)
        if going:
            going = after_reading
    return shell.run_each(command.body, going, spare)


def _repeat(shell: Interpreter, state: State, command: tree.While) -> list[State]:
    """Two passes as they come, then one with whatever was still changing made unknown."""
    going, done = [state], list["State"]()
    for number in range(3):
        spare = (going or done)[0].copy()
        now = shell.test(command.condition, going, spare)
        going, over = (now.false, now.true) if command.until else (now.true, now.false)
        going, done = _sort(shell.run_each(command.body, going, spare), done + over + now.left)
        if all(
            way.variables == spare.variables and way.arguments == spare.arguments for way in going
        ):
            break
        if number > 0:
            for way in going:
                _forget_changes(way, spare)
    for way in going + done:
        way.status = way.status if way.leaving else None
    return join_ways(going + done)


def _forget_changes(state: State, before: State) -> None:
    """Make unknown what differs in each variable that a pass has changed."""
    for name, value in state.variables.items():
        if name not in ("PWD", "OLDPWD") and value != before.variables.get(name):
            state.variables[name] = common_start(state.text(name), before.text(name))


def _sort(ends: list[State], done: list[State]) -> tuple[list[State], list[State]]:
    """After a pass: the states that go round again, and those that have left the loop."""
    going: list[State] = []
    for end in ends:
        (going if end.leaving in ("", "continue") else done).append(end)
        if end.leaving in ("break", "continue"):
            end.leaving = ""
    return join_ways(going), join_ways(done)


def _reads_a_line(condition: tree.Sequence) -> bool:
    first = condition.commands[0]
    first = first.first if isinstance(first, tree.AndOr) else first
    return (
        isinstance(first, tree.Simple)
        and not first.redirects
        and any(tree.literal(word) == "read" for word in first.words[:1])
    )
