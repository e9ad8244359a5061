"""A rule about places, and which paths it covers."""

from __future__ import annotations

from ..fs.paths import prefix_lengths, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class Rule:
    """Covers what matches `pattern` below one of `bases`, and all that lies inside a match.

    name   how messages and the ledger call it, such as `closed[0]`
    text   the path as the scope spells it
    bases  resolved folders; the pattern's names are relative to them
    """

    __slots__ = ("bases", "cause", "instead", "name", "pattern", "run", "text")

    def __init__(
        self,
        name: str,
        bases: Sequence[str],
        pattern: Sequence[str] | None = None,
        *,
        text: str = "",
        instead: str | None = None,
        cause: str | None = None,
        run: bool = False,
    ) -> None:
        self.name = name
        self.bases = bases
        self.pattern = pattern or []
        self.text = text
        self.instead = instead
        self.cause = cause
        self.run = run

    def covers(self, place: str, any_case: bool) -> bool:
        """Whether the rule applies to a resolved place. `any_case`: its volume ignores case."""
        pattern = self.pattern
        if any_case:
            place, pattern = fold(place), [fold(piece) for piece in pattern]
        for base in map(fold, self.bases) if any_case else self.bases:
            if within(place, base) and (not pattern or prefix_lengths(pattern, names(place, base))):
                return True
        return False

    def reaches_into(self, folder: str, any_case: bool) -> bool:
        """Whether something below `folder` could be covered."""
        pattern = self.pattern
        if any_case:
            folder, pattern = fold(folder), [fold(piece) for piece in pattern]
        for base in map(fold, self.bases) if any_case else self.bases:
            if within(base, folder):
                return True
            if pattern and within(folder, base):
                below = names(folder, base)
                if "**" in pattern:
                    fixed = pattern[: min(pattern.index("**"), len(below))]
                else:
                    fixed = pattern[: len(below)]
                if prefix_lengths(fixed, below):
                    return True
        return False


def first_covering(rules: list[Rule], place: str, any_case: bool) -> Rule | None:
    for rule in rules:
        if rule.covers(place, any_case):
            return rule
    return None


def names(place: str, base: str) -> list[str]:
    """The names that lead from `base` down to `place`."""
    return place.rstrip("/").split("/")[base.rstrip("/").count("/") + 1 :]


def fold(text: str) -> str:
    """The spelling that stands for all others on a volume that ignores case and accents' form."""
    if text.isascii():
        return text.lower()
    from unicodedata import normalize

    return normalize("NFC", text.casefold())


def split_pattern(path: str) -> tuple[str, list[str]]:
    """A scope path as its part before the first `*`, and the names from there on."""
    pieces = path.split("/")
    fixed = next((n for n, piece in enumerate(pieces) if "*" in piece), len(pieces))
    base = "/".join(pieces[:fixed]) or ("/" if path.startswith("/") else ".")
    return base, [piece for piece in pieces[fixed:] if piece not in ("", ".")]
