"""Read `find`'s expression into terms, which `fs/find_terms.py` evaluates."""

from __future__ import annotations

from .....access import ANY_DEPTH
from .....fs.find_terms import ACTION, AND, NOT, Term

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ....limits import Budget

_NO_VALUE = (
    "-depth -follow -xdev -mount -noleaf -daystart -empty -readable -writable -executable -nouser"
    " -nogroup -true -false -prune -quit -print -print0 -ls -delete -ignore_readdir_race"
)


class Expression:
    """The words after find's roots.

    terms    what is evaluated for each path, in turn
    actions  the terms that do something, such as `-delete` or `-exec rm {} +`
    outputs  the files that `-fprint` and its kin write
    """

    def __init__(self, words: list[str], budget: Budget) -> None:
        self.actions: list[Term] = []
        self.outputs: list[str] = []
        self.min_depth, self.max_depth = 0, ANY_DEPTH
        self.prunes = "-prune" in words and not {"-depth", "-delete"} & set(words)
        self._words = words[::-1]
        self._budget = budget
        self.terms = [self._either()]
        while self._words:  # After a comma, or a stray parenthesis.
            self._words.pop()
            self.terms.append(self._either())
        if not self.actions and not self.outputs:
            self.terms[-1] = Term(AND, parts=[self.terms[-1], self._action(["-print"])])

    def _either(self) -> Term:
        self._budget.descend()
        choices = [self._both()]
        while self._words[-1:] in (["-o"], ["-or"]):
            self._words.pop()
            choices.append(self._both())
        self._budget.depth -= 1
        if len(choices) == 1:
            return choices[0]
        return _negated(Term(AND, parts=[_negated(each) for each in choices]))

    def _both(self) -> Term:
        parts: list[Term] = []
        negated = False
        while self._words and self._words[-1] not in ("-o", "-or", ")", ","):
            word = self._words.pop()
            if word in ("!", "-not"):
                negated = not negated
            elif word not in ("-a", "-and"):
                term = self._primary(word)
                parts.append(_negated(term) if negated else term)
                negated = False
        return Term(AND, parts=parts)

    def _primary(self, word: str) -> Term:
        words = self._words
        if word == "(":
            inner = self._either()
            del words[-1:]
            return inner
        if word in ("-exec", "-execdir", "-ok", "-okdir"):
            action = [word]
            while words and action[-1] != ";" and action[-2:] != ["{}", "+"]:
                action.append(words.pop())
            return self._action(action)
        takes_value = word.startswith("-") and word not in _NO_VALUE.split()
        value = words.pop() if words and takes_value else ""
        if word in ("-fprint", "-fprint0", "-fls", "-fprintf"):
            self.outputs.append(value)
            if word == "-fprintf":
                del words[-1:]  # Its format.
            return Term("-true", [""])
        if word in ("-print", "-print0", "-printf", "-ls", "-delete"):
            return self._action([word])
        if word.endswith("depth") and value.isdecimal() and len(value) < 5:
            if word == "-maxdepth":
                self.max_depth = int(value)
            else:
                self.min_depth = int(value)
        return Term(word, [value])

    def _action(self, words: list[str]) -> Term:
        self.actions.append(Term(ACTION, words))
        return self.actions[-1]


def _negated(term: Term) -> Term:
    return Term(NOT, parts=[term])
