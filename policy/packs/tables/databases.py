"""The pack `databases`."""

from ..rule import PackRule

SUMMARY = ""
RULES: tuple[PackRule, ...] = ()
