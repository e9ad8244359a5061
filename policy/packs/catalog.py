"""The packs that there are, and the way to load one."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .rule import PackRule

# Each has a module in `tables/`. After any change there, `make packs` rewrites `index.py`.
NAMES = (
    "git-remote",
    "git-history",
    "git-hooks",
    "databases",
    "infrastructure",
    "publish",
    "system",
    "remote-code",
    "git-discard",
    "unsaved",
)
# What `hedgerow install` turns on in a new scope.
IN_STARTER = tuple(name for name in NAMES if name != "git-discard")


class Pack:
    """A pack's table. `rule.py` explains its parts; `summary` says what it refuses, in brief."""

    __slots__ = ("file", "loaded_by", "name", "rules", "summary", "values")

    def __init__(self, name: str) -> None:
        table = __import__(f"{__package__}.tables.{name.replace('-', '_')}", fromlist=["RULES"])
        self.name = name
        self.file = str(table.__file__)
        self.summary: str = table.SUMMARY
        self.rules: tuple[PackRule, ...] = table.RULES
        self.values: dict[str, str] = getattr(table, "VALUES", {})
        self.loaded_by: tuple[str, ...] = getattr(table, "LOADED_BY", ())


def rule_named(full_id: str) -> PackRule:
    """Return the rule that a refusal cites, as in `git-remote/force-push`."""
    pack, _, name = full_id.partition("/")
    return next(rule for rule in Pack(pack).rules if rule.id == name)
