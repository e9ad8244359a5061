"""Backslash escapes become what Bash makes of them, and leave the marks for unknown text alone."""

import pytest

from hedgerow.policy.fs.paths import UNKNOWN, is_known
from hedgerow.policy.shell.syntax.escapes import unescape


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"a\tb\\n", "a\tb\\n"),
        (r"\056\x65\u006e\U00000076", ".env"),
        (r"caf\xc3\251", "café"),
        (r"é\xff", "é\udcff"),
        (r"\cA\q\x", "\x01\\q\\x"),
        ("a\\", "a\\"),
    ],
)
def test_an_escape_is_replaced(written, meant):
    assert unescape(written) == meant


def test_unknown_text_stays_unknown_beside_a_byte_that_is_not_utf8():
    assert unescape(UNKNOWN + r"\xff") == UNKNOWN + "\udcff"


@pytest.mark.parametrize("written", [r"\xed\xa0\x80", r"\355\240\201", r"\ud800"])
def test_no_escape_spells_a_mark_for_unknown_text(written):
    assert is_known(unescape(written))
