"""A row says what a program does with its arguments. Its clauses are divided by `|`.

The first clause gives the role of each operand in turn; `*` marks the one that repeats:

    "grep": "text read* | read -f | text -e -m | given -e -f | recursive -r"

A role followed by options says that they take a value, and what is done with it:

    text     nothing: it is not a path     guess    perhaps a path, as for an unknown program
    read     the file is read              tree     read, with all below it
    write    written                        delete   removed
    list     the folder is listed          names    listed, with all below it
    enter    the program works there       at       read if it is `@file` or `name=@file`
    shell    run by a shell                command  this and the words after it are a command
    exclude  a pattern that a recursive access leaves out
    excludes a file of such patterns        operands a file that names more operands
    attached takes a value only if it is joined on, as `-i.bak`
    ssh      a setting of ssh, which may name a command or a key
    pair     takes two texts               named    takes a text, then a file to read

Other clauses change how the operands are read. With options, they apply when one is given:

    given     the first operand is absent   recursive  the operands are walked
    follow    the walk follows links        nofollow   a link that is named is not followed
    inplace   what is read is written too   replaces   the same, by putting a new file in its place
    keeps     a file that is written keeps its text, as with chmod
    dry       what would change is only read
    script    given no command, it runs its input in a shell
    package   its command is a package, so `name==1` is a version and sets no variable
    default   the operand when there is none
    flags     these options take no value   valued     an option that is not listed takes one
    starts    the words after one of these are a command
    stops     options end at the first operand
    whole     `-abc` is one option, not three
    joined    with `whole`, these may still have their value joined on, as `-ofile`
    responses a word `@file` stands for the words in that file
    sub       the first operand may name a subcommand with a row of its own, such as "go build"
    sure      it succeeds if its files exist
    quiet     it prints nothing that a later command could use
    by        `module.function` does the rest, for what a row cannot say

A long option that a row lacks is looked up in `tables/long_options.py`. For one that is not there
either, see `readings.py`.
"""

from __future__ import annotations

_ROLES = (
    "text guess read tree write delete list names enter at shell exclude excludes attached ssh pair"
    " named operands"
)
VALUE_ROLES = frozenset(_ROLES.split())


class Row:
    __slots__ = ("clauses", "flags", "name", "operands", "takes")

    def __init__(self, text: str, parent: Row | None = None, name: str = "") -> None:
        self.name = name
        first, *rest = text.split("|")
        self.operands = first.split()
        self.takes: dict[str, str] = dict(parent.takes) if parent else {}
        self.clauses: dict[str, list[str]] = {}
        self.flags: set[str] = set(parent.flags) if parent else set()
        for clause in rest:
            kind, *options = clause.split()
            if kind in VALUE_ROLES:
                self.takes.update(dict.fromkeys(options, kind))
            elif kind == "flags":
                self.flags.update(options)
                for flag in options:
                    self.takes.pop(flag, None)
            else:
                self.clauses[kind] = options

    def roles(self, count: int, *, first_given: bool = False) -> list[str]:
        """The role of each of `count` operands. Roles after the `*` are counted from the end."""
        roles = self.operands[1:] if first_given else self.operands
        star = next((n for n, role in enumerate(roles) if role.endswith("*")), None)
        if star is None:
            return (roles + ["text"] * count)[:count]
        repeated = [roles[star][:-1]] * (count - len(roles) + 1)
        return (roles[:star] + repeated + roles[star + 1 :])[:count]


class Arguments:
    """`items` holds (option, value) in order. An operand has no option, and a flag no value.

    shorts  the short option that each long one means, so that either name finds it
    doubts  where there is an unknown option that could take the next word; the program is word 0
    """

    __slots__ = ("after_dashes", "command", "doubts", "items", "operands", "options", "shorts")

    def __init__(self) -> None:
        self.items: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.options: set[str] = set()
        self.after_dashes: list[str] | None = None
        self.command: list[str] = []
        self.shorts: dict[str, str] = {}
        self.doubts: list[int] = []

    def has(self, *options: str) -> bool:
        return not self.options.isdisjoint(options)

    def all(self, *options: str) -> list[str]:
        shorts = self.shorts
        return [
            value for name, value in self.items if name in options or shorts.get(name) in options
        ]

    def last(self, *options: str) -> str:
        """The value that one of these options was last given, or else nothing."""
        values = self.all(*options)
        return values[-1] if values else ""

    def pairs(self) -> list[tuple[str, str]]:
        """The (option, value) pairs in order, without the operands."""
        return [item for item in self.items if item[0]]


def read_arguments(
    row: Row, words: list[str], *, stops: bool = False, greedy: bool = False
) -> Arguments:
    """Read a program's words as getopt does. If `greedy`, skip the word after each doubt."""
    given = Arguments()
    # How many operands come before the options end.
    left = 1 if stops or "stops" in row.clauses else -1
    if "command" in row.operands:
        left = row.operands.index("command") + 1
    starts = () if stops else row.clauses.get("starts", ())
    rest = words[::-1]
    while rest:
        word = rest.pop()
        if word in starts:
            given.command, rest = rest[::-1], []
            break
        if word == "--":
            given.after_dashes = rest[::-1]
            break
        if word.startswith("-") and word != "-":
            place = len(words) - len(rest)
            given.items += _options(row, word, rest, given.shorts)
            is_alone = place == len(words) - len(rest) and "=" not in word
            if is_alone and rest and rest[-1][:1] != "-" and _is_unknown(row, given.items[-1]):
                given.doubts.append(place)
                if greedy:
                    rest.pop()
            continue
        given.items.append(("", word))
        left -= 1
        if not left:
            break
    given.items += [("", word) for word in reversed(rest)]
    given.operands, given.options = given.all(""), {option for option, _ in given.items}
    given.options.update(given.shorts.values())
    return given


def _is_unknown(row: Row, item: tuple[str, str]) -> bool:
    """Whether we cannot tell if an option takes a value.

    Short options are few and old, so a row is trusted to list those that do. That leaves out the
    rows of launchers and of programs with subcommands, where a mistake would hide everything.
    """
    option = item[0]
    if not row.name or item[1] or option in row.takes or option in row.flags:
        return False
    if any(option in options for options in row.clauses.values()):
        return False
    if option.startswith("--"):
        return _long_option(row, option) is None
    return ("command" in row.operands or "sub" in row.clauses) and not _long_options(row)


def _long_options(row: Row) -> str:
    if not row.name:
        return ""
    from .tables.long_options import LONG_OPTIONS

    return LONG_OPTIONS.get(row.name, "")


def _long_option(row: Row, name: str) -> tuple[str, bool, str] | None:
    """Look up a long option, perhaps cut short: its name, if it takes a value, its short form."""
    found: list[tuple[str, bool, str]] = []
    for entry in _long_options(row).split():
        if entry.startswith(name[2:]):
            full, _, short = entry.partition(",")
            found.append(("--" + full.rstrip("="), full.endswith("="), short and "-" + short))
    exact = [each for each in found if each[0] == name]
    # Two names for one option, as `--color` and `--colour`, do not make their start ambiguous.
    if exact or len(found) == 1 or (found and found[0][2] and len({x[2] for x in found}) == 1):
        return (exact or found)[0]
    return None


def _options(row: Row, word: str, rest: list[str], shorts: dict[str, str]) -> list[tuple[str, str]]:
    """The options in one word. A value that stands apart is taken off the end of `rest`."""
    name, equals, value = word.partition("=")
    if name.startswith("--") and name not in row.takes and (listed := _long_option(row, name)):
        name, takes_value, short = listed
        if short:
            shorts[name] = short
        if takes_value or (equals and short in row.takes):
            row.takes.setdefault(name, row.takes.get(short, unlisted_role(row)))
        return [(name, value if equals else _value(row, name, rest))]
    if word in row.takes or word.startswith("--") or "whole" in row.clauses:
        return [_whole_option(row, word, rest)]
    found: list[tuple[str, str]] = []
    for at, letter in enumerate(word[1:], 2):
        option = "-" + letter
        if _role(row, option):
            return [*found, (option, word[at:] or _value(row, option, rest))]
        found.append((option, ""))
    return found


def _whole_option(row: Row, word: str, rest: list[str]) -> tuple[str, str]:
    takes = row.takes
    name, equals, value = word.partition("=")
    if equals:
        if name not in takes and len(name) > 3:  # Many more programs take one cut short.
            name = next((option for option in takes if option.startswith(name)), name)
        return name, value
    if word not in takes and word[:2] in takes and word[1] != "-":
        # `-Ipath` and `-o./out` have their value joined on, but `-output` is another option.
        is_joined = word[1].isupper() or word[2] in "/.~"
        is_joined = is_joined or word[:2] in row.clauses.get("joined", ())
        return (word[:2], word[2:]) if is_joined else (word, "")
    return word, _value(row, word, rest)


def unlisted_role(row: Row) -> str:
    """The role of the value of an option that the row does not list."""
    return "guess" if any(role.startswith("guess") for role in row.operands) else "text"


def _role(row: Row, option: str) -> str | None:
    is_valued = "valued" in row.clauses and option not in row.flags
    return row.takes.get(option, "text" if is_valued else None)


def _value(row: Row, option: str, rest: list[str]) -> str:
    role = _role(row, option)
    if option not in row.takes and rest and rest[-1].startswith("-"):
        return ""
    if role in ("pair", "named"):
        del rest[-1:]
    return rest.pop() if rest and role not in (None, "attached") else ""
