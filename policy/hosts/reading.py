"""One command, read by its row in `table.py`."""

from __future__ import annotations

from ..effects import Connection
from ..fs.paths import UNKNOWN
from ..shell.programs.dispatch import find_row
from ..shell.programs.notation import Row, read_arguments
from . import addresses
from .table import ROWS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from ..effects import ParsedCommand

ROLES: dict[str, Callable[[str], list[str]]] = {
    "host": addresses.in_address,
    "via": addresses.in_list,
    "url": addresses.in_url,
    "page": addresses.in_page,
    "source": addresses.in_source,
    "package": addresses.in_package,
    "copy": addresses.in_copy,
    "image": addresses.in_image,
    "database": addresses.in_database,
    "unknown": lambda _: [UNKNOWN],
    "text": lambda _: [],
}
# With one of these among its verbs, as in `gcloud run services list`, a command sends nothing.
_ONLY_LOOKING = ("list", "ls", "describe", "get", "show", "view", "status", "config", "configure")
_OF_THE_PARSER = ("flags", "valued", "stops", "whole", "attached")


class Reading:
    """A command's words, and the hosts found in them so far.

    hosts     those that it is aimed at
    through   proxies, indexes and jump hosts
    sends     it sends or changes something, and does not only fetch
    settings  indexes that earlier commands of the call configured, by program
    """

    __slots__ = (
        "clauses",
        "command",
        "given",
        "hosts",
        "name",
        "operand_roles",
        "roles",
        "sends",
        "settings",
        "through",
        "verbs",
    )

    def __init__(
        self, command: ParsedCommand, name: str, words: list[str], settings: dict[str, list[str]]
    ) -> None:
        """`name` is a key of ROWS, and `words` are the arguments that follow the program."""
        self.command, self.settings = command, settings
        self.clauses: dict[str, list[str]] = {}
        self.roles: dict[str, str] = {}
        self.hosts: list[str] = []
        self.through: list[str] = []
        self.sends = False
        self.verbs: list[str] = []
        row = self._add_row(name)
        while True:
            self.given = read_arguments(row, words, stops=True)
            operands = self.given.operands
            if not operands or f"{self.name} {operands[0]}" not in ROWS:
                break
            self._use_options()
            self.verbs.append(operands[0])
            row, words = self._add_row(f"{self.name} {operands[0]}"), operands[1:]
        self.given = read_arguments(row, words)
        self.operand_roles = row.roles(len(self.given.operands))

    def _add_row(self, name: str) -> Row:
        """Add a row to those of the words before it, and return how to parse what follows."""
        self.name = ROWS[name][1:] if ROWS[name].startswith("=") else name
        operands, *clauses = ROWS[self.name].split("|")
        self.clauses.pop("stops", None)
        for clause in clauses:
            key, *values = clause.split()
            if key in ROLES:
                self.roles.update(dict.fromkeys(values, key))
            else:
                self.clauses[key] = values
        parsing = [
            " ".join((key, *self.clauses[key])) for key in _OF_THE_PARSER if key in self.clauses
        ]
        known = Row(find_row(self.name) or "")
        return Row("|".join((operands, " ".join(("text", *self.roles)), *parsing)), known)

    def is_on(self, clause: str) -> bool:
        """Whether the row has the clause, and one of its options is given if it lists any."""
        options = self.clauses.get(clause)
        return options is not None and (not options or self.given.has(*options))

    def use(self, role: str, value: str) -> None:
        found = self.through if role == "via" else self.hosts
        found += ROLES[role](value)

    def _use_options(self) -> None:
        for option, value in self.given.pairs():
            if value:
                self.use(self.roles.get(option, "text"), value)

    def use_words(self) -> None:
        """Find the hosts in the options and operands, and whether something is sent."""
        self._use_options()
        for role, value in zip(self.operand_roles, self.given.operands, strict=True):
            self.use(role, value)
        changing = self.clauses.get("verbs", ())
        words = [*self.verbs, *self.given.operands][:4]
        verbs = {word.rpartition(":")[2].partition("-")[0] for word in words}
        changes = not verbs.isdisjoint(changing) and verbs.isdisjoint(_ONLY_LOOKING)
        self.sends = self.is_on("sends") or changes

    def use_variables(self, environ: Mapping[str, str]) -> None:
        """Find the hosts in variables. An inherited proxy or index is the owner's choice."""
        variables = self.command.variables
        for name in self.clauses.get("default", ()):
            if not self.hosts and (value := variables.get(name, environ.get(name))):
                self.use("host", value)
        for name in self.clauses.get("set", ()):
            if (value := variables.get(name)) and value != environ.get(name):
                self.use("via", value)
        self.through += self.settings.get(self.name.partition(" ")[0], ())

    def connections(self) -> list[Connection]:
        sends = self.sends and not self.is_on("dry")
        found = [Connection(host, sends=sends) for host in self.hosts]
        # Only a row with `verbs` is for a program that has a service of its own to send to.
        if sends and not found and ("verbs" in self.clauses or self.name.endswith(" push")):
            named = [
                host for host in self.through if self.name.partition(" ")[0] in ("npm", "twine")
            ]
            found = [Connection(host, sends=True) for host in named or [""]]
        return found + [Connection(host) for host in self.through]
