"""The pack `git-hooks`."""

from ..rule import PackRule

SUMMARY = ""
RULES: tuple[PackRule, ...] = ()
