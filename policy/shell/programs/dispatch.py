"""Find a program's row, and apply it."""

from __future__ import annotations

from ...access import RUN
from ...fs.disk import FILE
from ...fs.paths import UNKNOWN, is_known, join, last_name, parent
from .invocation import Invocation
from .notation import Row, read_arguments
from .tables import core

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..interpreter import Interpreter
    from ..state import State

# Searched in this order, and loaded only as far as needed.
TABLES = ("core", "development", "remote")
_UNPACKERS = ("tar", "bsdtar", "unzip", "7z", "sh", "bash")
_UNKNOWN_PROGRAM = "guess* | whole"
# Variables through which a command can hand a program a path, or git a command.
_PATH_VARIABLES = {
    **dict.fromkeys(("BASH_ENV", "ENV_FILE", "DOTENV_CONFIG_PATH", "KUBECONFIG"), "read"),
    **dict.fromkeys(("PYTHONPATH", "NODE_PATH", "PERL5LIB", "RUBYLIB", "LD_PRELOAD"), "guess"),
    **dict.fromkeys(("GOOGLE_APPLICATION_CREDENTIALS", "AWS_SHARED_CREDENTIALS_FILE"), "read"),
    **dict.fromkeys(("DESTDIR", "GOBIN", "CARGO_TARGET_DIR", "GIT_INDEX_FILE"), "write"),
    **dict.fromkeys(("GIT_PAGER", "GIT_EDITOR", "GIT_SSH_COMMAND", "GIT_EXTERNAL_DIFF"), "shell"),
}


def launch(shell: Interpreter, state: State, words: list[str]) -> None:
    shell.budget.step()
    shell.budget.descend()
    shell.effects.commands.append(words)
    program, name = words[0], last_name(words[0])
    if "@" in name[1:] or "==" in name:  # As npx and uvx take it, with a version.
        name = name.partition("==")[0].partition("@")[0]
        shell.effects.commands.append([name, *words[1:]])
    # `./install` is the project's own script, not the system's program of that name.
    text = find_row(name) if "/" not in program or parent(program).endswith("bin") else None
    call = Invocation(shell, state, words, Row(text or _UNKNOWN_PROGRAM))
    state.status = True if text and call.is_on("sure") else None
    out = state.out
    for variable in state.exported & _PATH_VARIABLES.keys():
        role, value = _PATH_VARIABLES[variable], state.text(variable)
        if role != "shell":
            for path in value.split(":"):
                call.use(role, path)
        elif name == "git":
            call.run([f"{variable}=", "sh", "-c", value])
    if not _runs_own_text(call):
        apply(call, name)
    if state.out is out and not call.is_on("quiet"):
        state.print(UNKNOWN)
    shell.has_built |= name in _UNPACKERS or (name != "git" and name not in core.ROWS)
    shell.budget.depth -= 1


def apply(call: Invocation, name: str, rows: Callable[[str], str | None] | None = None) -> None:
    """Do what the call's row says, going on to the row of its subcommand if it has one."""
    if "sub" in call.row.clauses:
        before = read_arguments(call.row, call.words[1:], stops=True)
        if before.operands:
            name = f"{name} {before.operands[0]}"
            if before.operands != call.words[1:]:  # So that `git push` also means `git -C x push`.
                call.shell.effects.commands.append(name.split() + before.operands[1:])
            if text := (rows or find_row)(name):
                call.given = before
                call.use_options()
                inner = Invocation(call.shell, call.state, before.operands, Row(text, call.row))
                inner.cwd = call.cwd
                apply(inner, name, rows)
                return
    if handler := call.row.clauses.get("by"):
        module, _, function = handler[0].rpartition(".")
        getattr(__import__(f"{__package__}.handlers.{module}", fromlist=[function]), function)(call)
    else:
        call.use_options()
        call.use_operands()
        if call.is_on("script") and call.state.stdin is not UNKNOWN:
            if not call.given.has("-c") and not (
                call.given.operands and "command" in call.row.operands
            ):
                call.run(["sh"])


def find_row(name: str) -> str | None:
    """`python3.12` has the row of `python`, `gcc-13` that of `gcc`. `=other` is another's row."""
    for each in dict.fromkeys((name, name.rstrip("0123456789.").removesuffix("-"))):
        for table in TABLES:
            rows: dict[str, str] = __import__(
                f"{__package__}.tables.{table}", fromlist=["ROWS"]
            ).ROWS
            if text := rows.get(each):
                return find_row(text[1:]) if text[0] == "=" else text
    if " " in name:
        program, _, rest = name.partition(" ")
        if (other := _other_name(program)) != program:
            return find_row(f"{other} {rest}")
    return None


def _other_name(program: str) -> str:
    for table in TABLES:
        text = __import__(f"{__package__}.tables.{table}", fromlist=["ROWS"]).ROWS.get(program, "")
        if text.startswith("="):
            return text[1:]
    return program.rstrip("0123456789.")


def _runs_own_text(call: Invocation) -> bool:
    """Judge the program's own file. True if this command wrote it, so its text was judged."""
    state, program = call.state, call.words[0]
    if not is_known(program):
        call.unresolved(f"the program {program}")
    if "/" not in program:
        if "PATH" not in state.variables:
            return False
        inherited = state.environ.get("PATH", "").split(":")
        added = (
            join(at or ".", program) for at in state.text("PATH").split(":") if at not in inherited
        )
        program = next((file for file in added if call.find(file).kind == FILE), "")
    # A virtual environment's python is a link to one that may be anywhere.
    in_venv = "python" in program and call.find(f"{parent(program)}/../pyvenv.cfg").kind == FILE
    call.touch(RUN, program, follow=not in_venv)
    text = call.find(program).text
    if text == UNKNOWN:
        return False
    shebang = text.partition("\n")[0][2:].split() if text.startswith("#!") else ["sh"]
    call.run([*shebang, program, *call.words[1:]])
    return True
