"""The pack `git-history`."""

from ..rule import PackRule

SUMMARY = ""
RULES: tuple[PackRule, ...] = ()
