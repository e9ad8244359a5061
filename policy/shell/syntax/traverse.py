"""Go through a syntax tree as it is written, for code that describes a command.

The guard seldom loads this. Its interpreter follows a command as it would run: a loop's body many
times, a function's only when it is called.
"""

from collections.abc import Iterator

from . import tree

SyntaxNode = tree.Command | tree.Part | tree.Redirect


def inner_commands(command: SyntaxNode) -> list[tree.Command]:
    """Return the commands directly inside a compound command, leaving out those in its words."""
    match command:
        case tree.Sequence():
            return command.commands
        case tree.AndOr():
            return [command.first, *(later for _, later in command.rest)]
        case tree.Pipeline():
            return command.stages
        case tree.If():
            return [*(each for branch in command.branches for each in branch), command.otherwise]
        case tree.While():
            return [command.condition, command.body]
        case tree.Case():
            return [body for _, body, _ in command.arms]
        case tree.Subshell() | tree.Redirected() | tree.For() | tree.Function():
            return [command.body]
        case _:
            return []


def all_nodes(top: SyntaxNode) -> Iterator[SyntaxNode]:
    """Yield every node of a tree but plain text, each before those inside it."""
    waiting = [top]
    while waiting:
        node = waiting.pop()
        if not isinstance(node, tree.Text):
            yield node
            waiting += reversed(_children(node))


def _children(node: SyntaxNode) -> list[SyntaxNode]:
    match node:
        case tree.Simple():
            return [*node.assignments, *node.redirects, *_parts(node.words)]
        case tree.Redirected():
            return [node.body, *node.redirects]
        case tree.For():
            return [node.body, *_parts(node.words)]
        case tree.Case():
            arms = (each for patterns, body, _ in node.arms for each in (*_parts(patterns), body))
            return [*arms, *node.word]
        case tree.Test():
            return _parts(node.words)
        case tree.Redirect():
            return [*node.target]
        case tree.Assignment():
            return [*(node.index or []), *_parts(node.items), *node.value]
        case tree.Parameter():
            return [*(node.index or []), *_parts(node.operands)]
        case tree.Substitution():
            return [node.body]
        case tree.Arithmetic():
            return [*node.word]
        case _:
            return [*inner_commands(node)]


def _parts(words: list[tree.Word] | None) -> list[SyntaxNode]:
    return [part for word in words or [] for part in word]
