"""The pack `system`."""

from ..rule import PackRule

SUMMARY = ""
RULES: tuple[PackRule, ...] = ()
