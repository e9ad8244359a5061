"""Which programs a call runs, by the names that packs know them under."""

from __future__ import annotations

from ..effects import ParsedCommand
from ..fs.paths import last_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SCRIPT_RUNNERS = word_set("python pypy php ruby node sh bash sail symfony spring lando ddev")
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
        given = (word.lower() for word in command.spellings[0])
        if not wanted or any(each in wanted or each.partition("=")[0] in wanted for each in given):
            return True
    return False


def with_scripts(commands: Sequence[ParsedCommand]) -> Iterator[ParsedCommand]:
    """Yield each command and, for `python manage.py flush`, also `manage.py flush`."""
    for command in commands:
        yield command
        words = command.spellings[0]
        name = _script_of(command)
        if name and name in words:
            words = words[words.index(name) :]
            if command.program == "npm":
                words = [word for word in words if word != "--"]
            script = ParsedCommand(
                words, command.variables, command.cwd, lambda outer=command: outer.input
            )
            script.program = _tool_name(name)
            script.spellings += command.spellings
            yield script


def _script_of(command: ParsedCommand) -> str:
    """Return the word that names the script or tool that a command runs, if it runs one."""
    first = command.operands[0] if command.operands else ""
    if command.program == "npm":  # As in `npm run prisma -- migrate reset`, where `--` is optional.
        has_arguments = "--" in command.spellings[0] or len(command.operands) > 1
        return first if command.subcommand == ["run"] and has_arguments else ""
    return first if command.program.rstrip("0123456789.") in _SCRIPT_RUNNERS else ""


def _tool_name(script: str) -> str:
    """Return a script's name. One in a Node package, as `typeorm/cli.js`, has the package's."""
    path = script.rpartition("node_modules/")[2]
    if path.startswith("@") or (path != script and not path.startswith(".bin/")):
        return path.removeprefix("@").partition("/")[0]
    return last_name(script)
