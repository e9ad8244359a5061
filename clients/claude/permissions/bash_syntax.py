"""Read a command as Claude Code does: the simple commands in it, and the forms it gives up on.

This is not Bash's reading, which is the guard's. Every rule here was measured on the client.
"""

import re
from dataclasses import dataclass, field

from ....policy.errors import ShellError
from ....policy.shell.syntax import tree
from .forms import LONGEST, Form
from .tables import KNOWN_VARIABLES, STEERING_VARIABLES
from .typed_words import Typed

LATER = "\ud803"  # Stands for a value that only running the command would tell.

_ODD = re.compile(
    r"\\[ \t]|[^ \t\n\\]\\\n|~\[|(?:^|[\s;&|])=[A-Za-z_]"
    r"|[\x00-\x08\x0b-\x1f\x7f\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff]"
)
_QUOTED = re.compile(r"""\\.|'[^']*'?|"(?:\\.|[^"\\])*"?""", re.S)
_BRACES = re.compile(r"\{[^}]*")
_HASH_LINE = re.compile(r"\n[ \t]*#")


@dataclass(frozen=True)
class Argument:
    value: str
    typed: str
    is_glob: bool = False


@dataclass
class Part:
    """One simple command."""

    settings: list[Argument]  # The NAME=VALUE words before it.
    words: list[Argument]
    reads: list[Argument] = field(default_factory=list[Argument])  # By a redirect.
    writes: list[Argument] = field(default_factory=list[Argument])


class CommandSyntax:
    def __init__(self, command: str, home: str) -> None:
        self.parts: list[Part] = []
        self.forms: list[Form] = []
        self.has_pipe = False
        self._home = home
        self._known = set(KNOWN_VARIABLES)
        self._note(Form.LONG, len(command) > LONGEST)
        try:
            self._typed = Typed(command)
        except ShellError:
            self.forms.append(Form.UNPARSED)
            return
        self._command(self._typed.top, in_block=False)
        self.forms += self._typed.forms
        self._note(Form.ESCAPE, _ODD.search(command))
        bare = _QUOTED.sub(lambda quoted: quoted[0].replace("{", " "), command)
        self._note(Form.BRACE_QUOTE, any("'" in b or '"' in b for b in _BRACES.findall(bare)))

    def _note(self, form: Form, found: object = True) -> None:
        if found:
            self.forms.append(form)

    def _command(self, node: tree.Command, *, in_block: bool) -> None:
        inner: list[tree.Command] = []
        match node:
            case tree.Simple():
                self._simple(node)
            case tree.Sequence():
                inner = node.commands
            case tree.AndOr():
                inner = [node.first, *(command for _, command in node.rest)]
            case tree.Pipeline():
                self.has_pipe |= len(node.stages) > 1
                self._note(Form.PIPE_IN_BLOCK, in_block and len(node.stages) > 1)
                inner = node.stages
            case tree.Subshell():
                self._note(Form.BACKGROUND if node.background else Form.GROUP)
                inner = [node.body]
            case tree.Redirected():
                self._note(Form.BLOCK_REDIRECT)
                self._redirects(node.redirects, Part([], []))
                inner = [node.body]
            case tree.If():
                inner = [*(each for branch in node.branches for each in branch), node.otherwise]
            case tree.While():
                inner = [node.condition, node.body]
            case tree.For():
                self._known.discard(node.name)
                for word in node.words or []:
                    self._argument(word, whole_may_wait=True)
                inner = [node.body]
            case tree.Case():
                self._note(Form.BLOCK)
                inner = [body for _, body, _ in node.arms]
            case tree.Function():
                self._note(Form.BLOCK)
                inner = [node.body]
            case tree.Test():
                parts = (part for word in node.words for part in word)
                self._note(Form.VARIABLE, not all(isinstance(each, tree.Text) for each in parts))
            case tree.Arithmetic():
                self._note(Form.BLOCK)
        in_block |= isinstance(node, tree.If | tree.While | tree.For)
        for command in inner:
            self._command(command, in_block=in_block)

    def _simple(self, node: tree.Simple) -> None:
        part = Part([], [])
        for each in node.assignments:
            value = self._argument(each.value, whole_may_wait=not node.words)
            self._note(Form.ASSIGNMENT, each.items is not None)
            if node.words:
                name = f"{each.name}="
                part.settings.append(Argument(name + value.value, name + value.typed))
            else:
                self._note(Form.ASSIGNMENT, each.name in STEERING_VARIABLES)
                (self._known.add if LATER in value.value else self._known.discard)(each.name)
        for word in node.words:
            after_option = bool(part.words) and part.words[-1].value.startswith("-")
            part.words.append(self._argument(word, after_option=after_option))
        self._redirects(node.redirects, part)

    def _redirects(self, redirects: list[tree.Redirect], part: Part) -> None:
        for redirect in redirects:
            if redirect.operator in ("<<", "<<-"):
                continue
            target, duplicates = self._argument(redirect.target), redirect.operator.endswith("&")
            self._note(Form.REDIRECT, redirect.operator == "<>" or target.value == "-")
            if redirect.operator == "<<<" or target.value == "/dev/null":
                continue
            if not (duplicates and target.value.isdigit()):
                (part.writes if ">" in redirect.operator else part.reads).append(target)
        self.parts.append(part)

    def _argument(
        self, word: tree.Word, *, whole_may_wait: bool = False, after_option: bool = False
    ) -> Argument:
        typed = self._typed.as_typed(word)
        if (text := _heredoc_text(word)) is not None:
            self._note(Form.SUBSTITUTION, "\n" not in text and not after_option)
            return Argument("text" if "\n" in text else text, typed)
        value = "".join(map(self._value, word))
        plain = "".join(p.text for p in word if isinstance(p, tree.Text) and not p.quoted)
        if LATER in value and not whole_may_wait:
            # Only a piece of a quoted text may be unknown, so that it cannot become an option.
            is_piece = typed[0] == typed[-1] == '"' and len(value.replace(LATER, "")) > 1
            form = Form.SUBSTITUTION if "$(" in typed or "`" in typed else Form.VARIABLE
            self._note(form, not is_piece or value.startswith("-") or plain)
        bare = _QUOTED.sub("'", typed)
        self._note(Form.ESCAPE, "$" in plain or "$'" in bare)
        self._note(Form.VARIABLE, "${" in typed and not all(isinstance(p, tree.Text) for p in word))
        self._note(Form.BRACES, "{" in plain and ("," in value or ".." in value))
        self._note(Form.HASH_LINE, _HASH_LINE.search(value))
        return Argument(value, typed, any(c in plain for c in "*?["))

    def _value(self, part: tree.Part) -> str:
        match part:
            case tree.Text():
                return part.text
            case tree.Parameter(name="HOME"):
                return self._home
            case tree.Parameter():
                self._note(Form.VARIABLE, part.name not in self._known)
                return LATER
            case tree.Substitution():
                self._note(Form.SUBSTITUTION, part.sign != "$")
                self._command(part.body, in_block=True)
                return LATER
            case tree.Arithmetic():
                texts = [each.text if isinstance(each, tree.Text) else "x" for each in part.word]
                self._note(Form.VARIABLE, any(c.isalpha() for c in "".join(texts)))
                return "0"
            case tree.Assignment():
                self._note(Form.ASSIGNMENT, part.items is not None)
                return f"{part.name}={self._argument(part.value).value}"


def _heredoc_text(word: tree.Word) -> str | None:
    """The text of `"$(cat <<'EOF' ... EOF)"`, the usual way to write a commit message."""
    match [part for part in word if not isinstance(part, tree.Text) or part.text]:
        case [
            tree.Substitution(
                quoted=True,
                body=tree.Sequence(
                    commands=[tree.Simple(words=[[tree.Text(text="cat")]], redirects=[redirect])]
                ),
            )
        ] if redirect.operator in ("<<", "<<-"):
            texts = (part.text for part in redirect.target if isinstance(part, tree.Text))
            return "".join(texts).rstrip("\n")
        case _:
            return None
