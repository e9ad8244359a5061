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
    """The value as a string, or UNKNOWN."""
    names = "".join(c if c.isalnum() or c == "_" else " " for c in text).split()
    names = [name for name in names if name.isidentifier()]
    for hiding in (text, *map(state.text, names)):
        if "[" in hiding and ("$(" in hiding or "`" in hiding):
            # Bash expands a subscript again when it evaluates it, even one held in a variable.
            shell.budget.descend()
            string(shell, state, Parser(hiding, shell.budget).quoted(""))
            shell.budget.depth -= 1
    packed = "".join(text.split())
    for name in names:
        changes = (f"{name}{sign}" for sign in ("=", "++", "--", "+=", "-=", "*=", "/=", "%="))
        if any(
            change in packed.replace("==", "<") for change in (*changes, f"++{name}", f"--{name}")
        ):
            state.assign(name, UNKNOWN)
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
