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
# `yarn NAME` runs a script or a tool. A script may have any name, so only these count as tools.
_NODE_RUNNERS = frozenset(("npm", "pnpm", "yarn", "bun"))
_NODE_TOOLS = word_set(
    "prisma drizzle-kit knex sequelize sequelize-cli typeorm mikro-orm graphile-migrate db-migrate"
    " payload supabase wrangler cdk cdktf sst sls serverless vercel netlify firebase pulumi"
    " changeset lerna nx semantic-release release-it np vsce jsr"
)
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
        words = command.spellings[0]
        name = _script_of(command)
        if name and name in words:
            words = words[words.index(name) :]
            if words[1:2] == ["--"]:  # As `npm run` needs.
                words = [name, *words[2:]]
            script = ParsedCommand(
                words, command.variables, command.cwd, lambda outer=command: outer.input
            )
            scope, slash, _ = name.partition("/cli")
            is_scoped = slash and scope.startswith("@")
            script.program = scope[1:] if is_scoped else last_name(name).partition("@")[0]
            script.spellings += command.spellings
            yield script


def _script_of(command: ParsedCommand) -> str:
    """Return the word that names the script or tool that a command runs, if it runs one."""
    program, operands = command.program.rstrip("0123456789."), command.operands
    if program == "cli":  # As in `npx @mikro-orm/cli`.
        return command.spellings[0][0]
    if program in _SCRIPT_RUNNERS:
        return operands[0] if operands else ""
    if program not in _NODE_RUNNERS:
        return ""
    if operands[:1] == ["workspace"]:
        operands = operands[2:]
    if operands[:1] in (["run"], ["x"], ["exec"]):
        operands = operands[1:]
    return operands[0] if operands and operands[0].partition("@")[0] in _NODE_TOOLS else ""
