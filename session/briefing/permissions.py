"""What the briefing says of Claude Code's own list. Each claim is the model's answer to a probe."""

from collections.abc import Iterator

from ...clients.claude.permissions.files import NamedFile
from ...clients.claude.permissions.load import Permissions
from ...clients.claude.permissions.predict import REFUSED, RUNS, answer
from ...clients.claude.permissions.rule import PermissionRule
from ...policy.fs.disk import FILE
from ...policy.fs.paths import join
from ...policy.scope.scope import Scope
from .text import Statement, place

# In the probes, `p` is an allowed program.
FORMS = {
    "chains and pipes of allowed commands": "p a && p b; p c | p d",
    "`cd` to a subfolder": "cd folder && p",
    "a quoted heredoc": "p <<'E'\ntext\nE",
    "`$(...)`": "p $(p)",
    "`$VAR`": "p $VAR",
    "`for` loops that use their variable": "for v in a b; do p $v; done",
    "`VAR=x cmd`": "VAR=x p",
    "`export`": "export VAR=x",
    "`source`": ". ./file",
    "`> file`": "p > file",
    "`cd` with git or a redirect": "cd folder && p > file",
    "an unquoted heredoc": "p <<E\ntext\nE",
    "`( )`": "(p)",
    "`{a,b}`": "p {a,b}",
    "`&`": "p &",
    "`sh -c`": "sh -c p",
}
_READ_ONLY = ("ls", "cat", "grep", "head", "tail", "wc", "find", "jq", "git status", "git diff")
_EDITING = ("mkdir", "touch", "cp", "rm")
_WEB = {"WebFetch": {"url": "https://example.com/"}, "WebSearch": {"query": "example"}}


def about_list(permissions: Permissions, scope: Scope) -> Iterator[Statement]:
    yield Statement(f"Claude Code's own list applies too ({permissions.mode} mode).")
    if permissions.untrusted:
        yield Statement("The project's own allow rules are off: the folder is not trusted.")
    yield from _about_commands(permissions)
    yield Statement("It always refuses:", list(map(_rule, permissions.deny + permissions.ask)))
    yield from _about_files(permissions, scope)
    refused = [
        tool
        for tool, given in _WEB.items()
        if answer(permissions, tool, given, permissions.folder).verdict == REFUSED
        and not any(rule.tool == tool for rule in permissions.heeded)
    ]
    yield Statement("It refuses the tools:", refused)
    others = [r for r in permissions.heeded if r.tool == "WebFetch" or r.tool.startswith("mcp__")]
    yield Statement("It allows:", list(map(str, others)))


def _about_commands(permissions: Permissions) -> Iterator[Statement]:
    with_probe = permissions.with_allowed("Bash(p *)")

    def verdict(command: str, of: Permissions = with_probe) -> str:
        return answer(of, "Bash", {"command": command}, permissions.folder).verdict

    if verdict("p") == REFUSED:
        yield Statement("It refuses every shell command.")
        return
    if verdict("(unlisted)") == RUNS:
        yield Statement("It allows any shell command, in any form.")
        return
    listed = [_rule(rule) for rule in permissions.heeded if rule.tool == "Bash"]
    yield Statement("Allowed commands:", listed)
    free = [name for name in _READ_ONLY + _EDITING if verdict(f"{name} a", permissions) == RUNS]
    yield Statement("Also plain uses of the likes of:", free)
    if approver := permissions.approver("Bash"):
        yield Statement(f"Of any other command, {approver} decides.")
        return
    yield Statement("Any other command is refused unless a person approves it.")
    folders = [_folder(permissions, each) for each in permissions.folders]
    opened = [r.content for r in permissions.heeded if r.tool == "Read" and r.content]
    yield Statement("`cd`, `cat`, `grep`, `ls` and the like work only in:", folders + opened)
    verdicts = {form: verdict(probe) for form, probe in FORMS.items()}
    for head, wanted in (("Shell forms that run:", RUNS), ("Shell forms it refuses:", REFUSED)):
        yield Statement(head, [form for form in FORMS if verdicts[form] == wanted])
    yield Statement("One plain command a call avoids them all.")


def _about_files(permissions: Permissions, scope: Scope) -> Iterator[Statement]:
    """Where the scope is open and the list is not."""
    shut: dict[tuple[str, ...], list[str]] = {}
    for rule in scope.write + scope.read:
        tools = ("Read", "Write", "Edit") if rule in scope.write else ("Read",)
        path = join(rule.bases[0], "/".join(rule.pattern).replace("*", "x")).rstrip("/") or "/"
        if permissions.folder != permissions.project.root and rule.text in (".", "./"):
            path = permissions.folder
        given = {"file_path": path if scope.project.disk.find(path).kind == FILE else f"{path}/x"}
        answers = {tool: answer(permissions, tool, given, permissions.folder) for tool in tools}
        if refused := tuple(tool for tool in tools if answers[tool].verdict == REFUSED):
            shut.setdefault(refused, []).append(place(rule))
    narrower = [f"{'/'.join(tools)} in {_some(places)}" for tools, places in shut.items()]
    yield Statement("Within the scope, it refuses:", narrower)
    kinds = {"Edit", *("Read" for tools in shut if "Read" in tools)} if shut else set[str]()
    exceptions = [str(r) for r in permissions.heeded if r.tool in kinds and r.content]
    yield Statement("Except under:", exceptions)


def _some(places: list[str]) -> str:
    return " and ".join(places if len(places) < 4 else [places[0], f"{len(places) - 1} more"])


def _folder(permissions: Permissions, folder: str) -> str:
    return (
        "the project" if folder == permissions.folder else str(NamedFile(permissions, folder, "/"))
    )


def _rule(rule: PermissionRule) -> str:
    return f"`{rule.content}`" if rule.tool == "Bash" and rule.content else str(rule)
