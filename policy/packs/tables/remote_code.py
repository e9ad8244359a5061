"""The pack `remote-code`: a download that is run without ever being a file that one could read."""

from __future__ import annotations

from ...fs.paths import is_known
from ..rule import PackRule, fits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..activity import Activity
    from ..command import CommandLine

SUMMARY = "running a download straight away, as in `curl | sh`"
_DOWNLOADS = (
    "curl|wget|wget2|fetch|http|https|xh|curlie|lwp-request|nc|ncat",
    "gh api|gist",
    "aws s3 cp",
    "gsutil cat",
    "php -r=*readfile(*http*",
)
LOADED_BY = (
    *_DOWNLOADS,
    "python|node|bun|ruby|perl|php|pwsh|powershell -c|-e|-r|-|--eval|-command",
)
_SHELLS = frozenset(("sh", "bash", "dash", "zsh", "ksh", "ash", "eval", "source", "."))
# Each other interpreter, and the options whose value is its program or names one.
_INTERPRETERS = {
    **dict.fromkeys(("python", "pypy", "ipython"), "-c -m"),
    **dict.fromkeys(("node", "nodejs", "bun", "tsx", "ts-node"), "-e --eval -p --print"),
    **dict.fromkeys(("ruby", "lua", "luajit", "Rscript", "julia", "osascript", "groovy"), "-e"),
    **dict.fromkeys(("fish", "csh", "tcsh", "nu", "tclsh", "deno"), "-c"),
    **dict.fromkeys(("pwsh", "powershell"), "-c -Command -command -File"),
    "R": "-e -f --file",
    "perl": "-e -E",
    "php": "-r -R -f",
}
VALUES = _INTERPRETERS
_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")
_READ_IT_FIRST = "Save it to a file, read it, then run that file. Or use a package manager."


def _downloads(command: CommandLine) -> bool:
    return not command.is_rehearsal and any(fits(pattern, command) for pattern in _DOWNLOADS)


def _language(command: CommandLine) -> str:
    return next(iter(command.names & _INTERPRETERS.keys()), "")


def _inline_code(command: CommandLine) -> list[str]:
    options = _INTERPRETERS[_language(command)].split()
    return [code for code in command.values(*options) if code != "-"]


def _script(command: CommandLine) -> str:
    """Return the file that an interpreter runs. With none, that is its input."""
    operands = command.operands
    if command.program in ("deno", "bun", "jbang", "uv", "pipx") and operands[:1] == ["run"]:
        operands = operands[1:]
    if (
        "--" in command.words
        and command.words[-len(operands) - 1] == "--"
        and "php" in command.names
    ):
        return "-"  # What follows are the arguments of the program on its input.
    return operands[0] if operands else "-"


def _script_is_a_url(command: CommandLine) -> bool:
    return _script(command).startswith(("http://", "https://"))


def _may_run_code(command: CommandLine) -> bool:
    return command.program in _SHELLS or bool(_language(command)) or not is_known(command.program)


def _run_downloads(activity: Activity) -> Iterator[CommandLine]:
    """Yield the downloads, if what one prints is a command or an interpreter's program."""
    downloads = [*filter(_downloads, activity.commands)]
    if not downloads or not any(map(_may_run_code, activity.commands)):
        return
    from ..trace import MARK

    latest = downloads[0]
    for command in activity.traced(_downloads):
        if _downloads(command):
            latest = command
        elif command.words == [MARK] or (_language(command) and _is_program(MARK, command)):
            # Which of them it was is not traced, so an exception must cover each.
            yield from (latest, *downloads)
            return


def _is_program(mark: str, command: CommandLine) -> bool:
    """Whether an interpreter would run the marked text, and not merely be given it as data."""
    if code := _inline_code(command):
        if any(each.strip() == mark for each in code):
            return True
        return mark in command.input and _evaluates(command, "\n".join(code), ("stdin", "STDIN"))
    script = _script(command)
    if script in _STANDARD_INPUT:
        flags = {option for option, value in command.options if not value}
        only_checks = not flags.isdisjoint(("--check", "-c", "-l"))
        return not only_checks and command.input.strip() == mark
    return script.startswith("/dev/fd/") and mark in script


def _evaluated_downloads(activity: Activity) -> Iterator[CommandLine]:
    for command in filter(_language, activity.commands):
        code = "\n".join(_inline_code(command))
        if not code and _script(command) in _STANDARD_INPUT:
            code = command.input
        if "http" in code and _evaluates(command, code, None):
            yield command


def _evaluates(command: CommandLine, code: str, sources: tuple[str, ...] | None) -> bool:
    if not any(
        word in code.lower() for word in ("eval", "exec", "iex", "invoke-ex", "runin", "function(")
    ):
        return False
    from .evaluation import FETCHERS, evaluates

    return evaluates(_language(command), code, sources or FETCHERS)


RULES = (
    PackRule(
        "run-download",
        "deno|jbang",
        "uv|pipx run *.py",
        when=_script_is_a_url,
        find=_run_downloads,
        reason="downloads a program that is then run unread",
        instead=_READ_IT_FIRST,
    ),
    PackRule(
        "evaluate-download",
        find=_evaluated_downloads,
        reason="downloads code and evaluates it unread",
        instead=_READ_IT_FIRST,
    ),
)
