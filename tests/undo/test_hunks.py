"""The hunks of `hedgerow diff`, against `patch`'s rules."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hedgerow.session.undo import hunks

TEXTS = st.lists(st.integers(0, 25), max_size=40).map(lambda each: [b"%d\n" % n for n in each])


def applied(old, lines):
    new, at = [], 0
    for line in lines:
        if heading := re.match(rb"@@ -(\d+)(,0)?[,\d]* \+(\d+)(,0)?", line):
            start = int(heading[1]) - (not heading[2])
            new += old[at:start]
            at = start
            assert len(new) == int(heading[3]) - (not heading[4])
            continue
        if line[:1] != b"+":
            assert old[at] == line[1:]
            at += 1
        if line[:1] != b"-":
            new.append(line[1:])
    return new + old[at:]


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(TEXTS, TEXTS, TEXTS, st.sampled_from([0, 20, 10**6]))
def test_the_hunks_turn_the_old_text_into_the_new(old, new, shared, most):
    old, new = old + shared + old, new + shared + old
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hunks, "_MOST_PAIRS", most)
        assert applied(old, hunks.hunks(b"".join(old), b"".join(new))) == new


@pytest.mark.parametrize("step", [2, 20_000])
def test_a_large_file_shows_only_its_changed_lines(step):
    old = [b"%d\n" % number for number in range(60_000)]
    new = [line if number % step else b"new " + line for number, line in enumerate(old)]
    signs = [line[:1] for line in hunks.hunks(b"".join(old), b"".join(new))]
    assert signs.count(b"+") == signs.count(b"-") == 60_000 // step
