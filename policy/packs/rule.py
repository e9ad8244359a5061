"""A rule of a pack, and the notation of its patterns.

    PackRule("force-push", "git push -f|--force !-n", reason="overwrites ...", instead="Use ...")

A rule may have several patterns, and any one is enough. A pattern is a program, then terms that
must all hold. `|` divides alternatives, and `*` in a word stands for any text.

    push            the next operand, in any letter case. Further operands may follow the last
    ...             any operands, or none, may come here
    .               there are no more operands
    -f|--force      one of these options is given, wherever it stands and however it is clustered
    --mi[rror]      the same, for a program that lets it be cut short as far as `--mi`
    -X=delete       the option has this value, joined on or as the next word
    $HUSKY=0        the call sets this variable for the command
    !-n  !status    no such option, variable or operand is there

Help and `--dry-run` pass without a term. A table's VALUES, such as `{"psql": "-h -c"}`, names
the options that take a value, where the shell's row for the program does not.
"""

from __future__ import annotations

from ..fs.paths import star_match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from .activity import Activity, Change
    from .command import CommandLine


class PackRule:
    """One kind of call that a pack refuses.

    reason   what the call does, to follow the command in a sentence: "overwrites the branch"
    instead  the safer way, in whole sentences
    when     a further test of a command that a pattern fits, for what the notation cannot say
    find     yields what breaks the rule, from the call as a whole. The table's LOADED_BY says
             which calls it must see: patterns, and ".git" for a change to a repository's files
    """

    __slots__ = ("find", "id", "instead", "patterns", "reason", "when")

    def __init__(
        self,
        id: str,
        *patterns: str,
        reason: str,
        instead: str,
        when: Callable[[CommandLine], bool] | None = None,
        find: Callable[[Activity], Iterable[CommandLine | Change]] | None = None,
    ) -> None:
        self.id = id
        self.patterns = patterns
        self.reason = reason
        self.instead = instead
        self.when = when
        self.find = find

    def refuses(self, command: CommandLine) -> bool:
        if command.is_rehearsal or not any(fits(pattern, command) for pattern in self.patterns):
            return False
        return self.when is None or self.when(command)


def fits(pattern: str, command: CommandLine) -> bool:
    """Whether a pattern fits a command."""
    programs, _, rest = pattern.partition(" ")
    if command.names.isdisjoint(programs.split("|")):
        return False
    in_order: list[str] = []
    for term in rest.split():
        if term[0] == "!":
            if _is_present(term[1:], command):
                return False
        elif term[0] not in "-$":
            in_order.append(term)
        elif not _is_present(term, command):
            return False
    return _operands_fit(in_order, command)


def _is_present(term: str, command: CommandLine) -> bool:
    """Whether the command has one of a term's options, variables or operands, anywhere."""
    return any(_has(choice, command) for choice in term.split("|"))


def _has(choice: str, command: CommandLine) -> bool:
    name, _, wanted = choice.partition("=")
    if choice[0] == "$":
        value = command.variables.get(name[1:])
        return value is not None and value != "" and _is_one_of(wanted or "*", value)
    if choice[0] != "-":
        return any(_is_one_of(choice, operand) for operand in command.operands)
    if wanted:
        return any(_is_one_of(wanted, value) for value in command.values(name))
    return command.has(name)


def _operands_fit(terms: list[str], command: CommandLine) -> bool:
    """Match the operands in order. One that may be an option's value can be passed over."""
    operands = command.operands
    reached: set[int] = {0}  # Each number of operands that the terms so far can stand for.
    for term in terms:
        for at in sorted(command.doubtful):
            if at in reached:
                reached.add(at + 1)
        if term == "...":
            reached = set(range(min(reached), len(operands) + 1))
        elif term == ".":
            reached &= {len(operands)}
        else:
            ahead = (at for at in reached if at < len(operands))
            reached = {at + 1 for at in ahead if _is_one_of(term, operands[at])}
        if not reached:
            return False
    return True


def _is_one_of(choices: str, word: str) -> bool:
    word = word.lower()
    return any(star_match(choice, word) for choice in choices.lower().split("|"))
