"""Which programs a call runs, by the names that packs know them under."""

from __future__ import annotations

from ..effects import ParsedCommand
from ..fs.paths import last_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

_SCRIPT_RUNNERS = frozenset(("python", "pypy", "php", "ruby", "node", "sh", "bash"))
# Programs that run a command on another machine or in a container, and the words that make them.
_CONTAINERS = "exec run"
CARRIERS = {
    **dict.fromkeys(("ssh", "autossh", "docker-compose", "podman-compose"), ""),
    **dict.fromkeys(("docker", "podman", "nerdctl", "kubectl", "oc", "lxc", "incus"), _CONTAINERS),
    **dict.fromkeys(("heroku", "railway", "dokku"), "run"),
    **dict.fromkeys(("fly", "flyctl", "gcloud", "vagrant"), "ssh"),
    **dict.fromkeys(("multipass", "ddev", "devcontainer"), "exec"),
}


def names_of(program: str) -> set[str]:
    """Return what a pattern may call a program: `python` for python3.12, `mkfs.*` for mkfs.xfs."""
    stem, dot, _ = program.partition(".")
    return {program, program.rstrip("0123456789.").removesuffix("-"), stem + ".*" if dot else stem}


def is_listed(command: ParsedCommand, programs: Mapping[str, str]) -> bool:
    """Whether the program is a key, and the command holds one of its words, if it has any."""
    for name in names_of(command.program) & programs.keys():
        wanted = set(programs[name].split())
        if not wanted or any(word.lower() in wanted for word in command.spellings[0]):
            return True
    return False


def with_scripts(commands: Sequence[ParsedCommand]) -> Iterator[ParsedCommand]:
    """Yield each command and, for `python manage.py flush`, also `manage.py flush`."""
    for command in commands:
        yield command
        if command.operands and command.program.rstrip("0123456789.") in _SCRIPT_RUNNERS:
            words = command.spellings[0]
            if command.operands[0] in words:
                words = words[words.index(command.operands[0]) :]
                script = ParsedCommand(
                    words, command.variables, command.cwd, lambda outer=command: outer.input
                )
                script.program = last_name(words[0])
                script.spellings += command.spellings
                yield script
