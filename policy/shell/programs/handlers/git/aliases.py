"""git's aliases, and the settings of `-c` that name a command or a file."""

from __future__ import annotations

from .....fs.paths import expand_home
from ...tables.git import COMMAND_SETTINGS, FILE_SETTINGS
from .commands import is_built_in, tree_top
from .memory import memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...invocation import Invocation


def use_settings(call: Invocation, words: list[str]) -> None:
    """Judge what `-c` gives, then the alias that `words` may start with."""
    alias = ""
    for setting in call.given.all("-c"):
        key, _, value = setting.partition("=")
        key = key.lower()
        if key == f"alias.{words[0].lower()}":
            alias = value
        elif key in COMMAND_SETTINGS.split() or key.startswith("pager."):
            call.use("shell", value.removeprefix("!"))
        elif key in FILE_SETTINGS.split():
            call.use("read", expand_home(value, call.shell.project.home))
    if not is_built_in(words[0]) and (alias := alias or _stored(call, words[0])):
        _run(call, alias, words[1:])


def _stored(call: Invocation, name: str) -> str:
    from .....fs.git_files import settings

    stored = settings(call.state.environ, tree_top(call)) | memory(call).aliases
    return stored.get(f"alias.{name.lower()}", "")


def _run(call: Invocation, alias: str, arguments: list[str]) -> None:
    if alias.startswith("!"):
        call.cwd = tree_top(call) or call.cwd
        call.run(["sh", "-c", alias[1:] + (' "$@"' if arguments else ""), "git", *arguments])
        return
    import shlex

    try:
        words = shlex.split(alias)
    except ValueError:  # Git runs nothing either.
        return
    call.run(["git", *words, *arguments])
