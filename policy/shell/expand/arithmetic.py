"""Shell arithmetic, as far as paths need it: sums and products, and which variables change."""

from __future__ import annotations

from ...fs.paths import UNKNOWN
from ..syntax.parser import Parser
from .words import string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..interpreter import Interpreter
    from ..state import State


def evaluate(shell: Interpreter, state: State, text: str) -> str:
    """Return the value of `text`, or UNKNOWN. Each variable that it changes becomes unknown."""
    names = "".join(c if c.isalnum() or c == "_" else " " for c in text).split()
    names = [name for name in names if name.isidentifier()]
    for expression in (text, *map(state.text, names)):
        _follow_subscripts(shell, state, expression)
    packed = "".join(text.split())
    for name in names:
        if _is_changed(name, packed):
            state.assign(name, UNKNOWN)
    return _sum_of_products(state, packed)


def _follow_subscripts(shell: Interpreter, state: State, expression: str) -> None:
    """Judge the commands in a subscript. Bash expands it again, even one held in a variable."""
    if "[" in expression and ("$(" in expression or "`" in expression):
        shell.budget.descend()
        string(shell, state, Parser(expression, shell.budget).quoted(""))
        shell.budget.depth -= 1


def _is_changed(name: str, packed: str) -> bool:
    packed = packed.replace("==", "<")  # A comparison is no assignment.
    changes = [name + sign for sign in ("=", "++", "--", "+=", "-=", "*=", "/=", "%=")]
    return any(change in packed for change in (*changes, f"++{name}", f"--{name}"))


def _sum_of_products(state: State, packed: str) -> str:
    total = 0
    for term in filter(None, packed.replace("-", "+-").split("+")):
        product = -1 if term[0] == "-" else 1
        for factor in term.removeprefix("-").split("*"):
            digits = (state.text(factor) or "0") if factor.isidentifier() else factor
            plain = digits.isascii() and digits.isdigit() and (digits == "0" or digits[0] != "0")
            if not plain or len(digits) > 18 or abs(product) >> 63:
                return UNKNOWN
            product *= int(digits)
        total += product
    return str(total)
