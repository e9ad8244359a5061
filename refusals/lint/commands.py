"""Find the commands in a Markdown text, with what the rest of that text says of its programs."""

import re
from collections.abc import Collection, Iterator

from ..command_shape import shape_of
from .is_command import BLOCK, INLINE, is_command, is_plain_program, without_placeholders
from .markdown import snippets
from .shell_blocks import Snippet

_WORD = re.compile(r"[a-z][a-z0-9-]+")


def commands_in(text: str, listed: Collection[str] = ()) -> Iterator[Snippet]:
    """Yield each command, forbidden or not. `listed` are the programs that rules name.

    A block that runs `frob snapshot -i` shows that `frob init` in a sentence is a command, and
    that `snapshot -i` is only part of one.
    """
    found = [(each, without_placeholders(each.text)) for each in snippets(text)]
    shown = [
        words
        for each, command in found
        if each.where == BLOCK and is_command(command, listed, told=each.told, where=BLOCK)
        for words in shape_of(command).commands
    ]
    programs = {words[0] for words in shown}
    subcommands = {word for words in shown for word in _subcommands(words)} - programs
    known = {*listed, *(words[0] for words in shown if len(words) > 1)}
    for each, command in found:
        first = command.partition(" ")[0]
        if each.where == INLINE and first in subcommands and first not in listed:
            continue
        names = known if each.where == INLINE else listed
        if is_command(command, names, told=each.told, where=each.where):
            yield each


def _subcommands(words: tuple[str, ...]) -> list[str]:
    """Return the first plain word after a program of the text's own, or after a script."""
    scripts = (at for at, word in enumerate(words) if re.search(r"\.([cm]?js|ts|py|sh)$", word))
    start = next(scripts, None) if is_plain_program(words[0]) else 0
    following = () if start is None else words[start + 1 : start + 2]
    return [word for word in following if _WORD.fullmatch(word) and not is_plain_program(word)]
