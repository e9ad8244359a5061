"""How a command is written: its shell constructs, and its simple commands as typed."""

from functools import lru_cache
from typing import NamedTuple

from ..policy.errors import ShellError
from ..policy.fs.paths import UNKNOWN
from ..policy.shell.syntax import tree
from ..policy.shell.syntax.parser import parse
from ..policy.shell.syntax.traverse import SyntaxNode, all_nodes

# In the order in which they name a habit: the one that says most about a command comes first.
CONSTRUCTS = (
    *("unparsed", "loop", "heredoc", "substitution", "cd", "assignment", "redirect"),
    *("pipe", "background", "compound", "chain"),
)
_NODES: dict[type, str] = {
    tree.AndOr: "chain",
    tree.While: "loop",
    tree.For: "loop",
    tree.Assignment: "assignment",
    tree.Substitution: "substitution",
    tree.Arithmetic: "substitution",
    tree.If: "compound",
    tree.Case: "compound",
    tree.Function: "compound",
}
_MOVES = ("cd", "pushd", "popd")
_NO_FILES = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty")


class Shape(NamedTuple):
    constructs: tuple[str, ...] = ()
    commands: tuple[tuple[str, ...], ...] = ()  # An expansion in a word is UNKNOWN.


@lru_cache(maxsize=4096)
def shape_of(command: str) -> Shape:
    try:
        return shape_of_tree(parse(command))
    except (ShellError, RecursionError):
        return Shape(("unparsed",))


def shape_of_tree(top: tree.Command) -> Shape:
    nodes = list(all_nodes(top))
    found = set(map(_construct, nodes))
    simple = (node.words for node in nodes if isinstance(node, tree.Simple) and node.words)
    return Shape(
        tuple(name for name in CONSTRUCTS if name in found),
        tuple(tuple(map(_typed, words)) for words in simple),
    )


def _construct(node: SyntaxNode) -> str | None:
    match node:
        case tree.Sequence(commands=[_, _, *_]):
            return "chain"
        case tree.Pipeline(stages=[_, _, *_]):
            return "pipe"
        case tree.Subshell():
            return "background" if node.background else "compound"
        case tree.Simple(words=[first, *_]) if _typed(first) in _MOVES:
            return "cd"
        case tree.Redirect():
            return _redirect(node.operator, _typed(node.target))
        case _:
            return _NODES.get(type(node))


def _redirect(operator: str, target: str) -> str | None:
    if operator.startswith("<<"):
        return "heredoc"
    duplicates = operator.endswith("&") and (target.isdigit() or target == "-")
    return "redirect" if ">" in operator and not duplicates and target not in _NO_FILES else None


def _typed(word: tree.Word) -> str:
    return "".join([part.text if isinstance(part, tree.Text) else UNKNOWN for part in word])
