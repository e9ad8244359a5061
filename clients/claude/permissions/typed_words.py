"""The guard's parser, made to keep each word as typed: Claude Code matches rules on the text."""

import shlex

from ....policy.shell.limits import Budget
from ....policy.shell.syntax import tree
from ....policy.shell.syntax.parser import Parser, parse
from .forms import Form


class Typed(Parser):
    """Raises ShellError as `parse` does."""

    def __init__(self, text: str) -> None:
        parse(text)
        super().__init__(text, Budget())
        self.forms: list[Form] = []  # Those that the tree does not show.
        # The word is kept beside its place, so that no other object can take its id.
        self._places: dict[int, tuple[tree.Word, int, int]] = {}
        self.top = self._sequence()

    def word(self, *, regex: bool = False) -> tree.Word:
        start = self.at
        word = super().word(regex=regex)
        self._places[id(word)] = word, start, self.at
        return word

    def as_typed(self, word: tree.Word) -> str:
        if id(word) in self._places:
            _, start, end = self._places[id(word)]
            return self.text[start:end]
        # In backticks, or after `export`.
        return "".join(map(self._part_as_typed, word))

    def _part_as_typed(self, part: tree.Part) -> str:
        if isinstance(part, tree.Text):
            return shlex.quote(part.text) if part.quoted and part.text else part.text
        if isinstance(part, tree.Assignment):
            return f"{part.name}={self.as_typed(part.value)}"
        return f"${part.name}" if isinstance(part, tree.Parameter) else "$(…)"

    def _compound(self) -> tree.Command:
        if self._keyword() == "{":
            self.forms.append(Form.GROUP)
        return super()._compound()

    def _redirect(self) -> tree.Redirect | None:
        redirect = super()._redirect()
        if redirect and redirect.operator in ("<<", "<<-"):
            if tree.literal(redirect.target) is not None:
                self.forms.append(Form.HEREDOC)
            elif self._peek() not in ("\n", ""):
                self.forms.append(Form.AFTER_HEREDOC)
        return redirect
