"""The pack `infrastructure`."""

from ..rule import PackRule

SUMMARY = ""
RULES: tuple[PackRule, ...] = ()
