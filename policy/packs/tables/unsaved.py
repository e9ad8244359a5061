"""The pack `unsaved`. Its rule has no pattern: the hook applies it once it has tried to save."""

from ..rule import PackRule

SUMMARY = "a delete or overwrite of something that no snapshot could take first"
RULES = (
    PackRule(
        "no-copy",
        reason="would destroy what could not be saved first",
        instead="Leave it out, move it aside with `mv` or write to a new name. Say so at the end.",
    ),
)
