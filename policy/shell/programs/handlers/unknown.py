"""A program that has no row. Its words are guessed at, by the habits that most programs share."""

from __future__ import annotations

from ....access import WRITE
from ....fs.disk import FOLDER, MISSING
from ....fs.paths import is_known, last_name, parent
from ..dispatch import find_row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..invocation import Invocation

# Options that name what is written, without their dashes and in lower case.
_OUTPUTS = (
    "o out output outdir outfile outpath outputdir outputdirectory outputfile outputpath"
    " outputfolder distdir builddir sitedir cachedir reportdir coveragedirectory logfile"
)
_REWRITES = ("--write", "--fix", "--in-place", "--inplace")
_COMMAND_OPTIONS = ("--exec", "--command", "--cmd")
_VERBS = ("exec", "run", "run-program")


def program(call: Invocation) -> None:
    call.use_options()
    call.use_operands()
    words = call.words[1:]
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word.startswith("-"):
            option, equals, value = word.partition("=")
            _use_option(call, option, value if equals else following)
    if call.given.has(*_REWRITES):
        _rewrite(call)
    if call.given.after_dashes is None:
        _run_after_verb(call, words)


def formatter(call: Invocation) -> None:
    """A program whose row lists, as its flags, further options that rewrite its operands."""
    call.use_options()
    call.use_operands()
    if call.given.has(*_REWRITES, *call.row.flags):
        _rewrite(call)


def _use_option(call: Invocation, option: str, value: str) -> None:
    if option in _COMMAND_OPTIONS:
        _run_line(call, value)
    elif option.replace("-", "").lower() in _OUTPUTS.split() or option.endswith("_out"):
        # A bare word may be a format, and a path into no folder of ours may be another machine's.
        folder = parent(value.rstrip("/")) if "/" in value.strip("/") else ""
        if call.find(value).kind != MISSING or call.find(folder).kind == FOLDER:
            call.touch(WRITE, value)


def _rewrite(call: Invocation) -> None:
    """Judge each operand that is surely a path and no option's value."""
    options = {*_REWRITES, *call.row.flags}
    for before, word in zip(call.words, call.words[1:], strict=False):
        if word in call.given.operands and (before in options or not before.startswith("-")):
            call.touch(WRITE, word, guessed=True)


def _run_after_verb(call: Invocation, words: list[str]) -> None:
    """Follow `NAME run COMMAND`, `NAME group:exec 'LINE'` and their like."""
    for at, word in enumerate(words[:3], 1):
        if word.rpartition(":")[2] in _VERBS:
            rest = words[at:]
            while rest and rest[0].startswith("-"):
                rest = rest[1:]
            if rest and " " in rest[0]:
                _run_line(call, rest[0])
            elif rest and _is_program(rest[0]):
                call.run(rest)
            return


def _run_line(call: Invocation, line: str) -> None:
    if _is_program(line.partition(" ")[0]):
        from .launchers import loosely

        loosely(call, line)


def _is_program(word: str) -> bool:
    return is_known(word) and "/" not in word and bool(find_row(last_name(word)))
