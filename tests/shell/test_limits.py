"""Past a limit, a command is refused. Below it, size hides nothing. benchmarks/ has the times."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hedgerow.policy.fs import survey
from hedgerow.policy.shell import limits
from support.predict import predict

PAST = {
    "size": "echo " + "x" * (4 << 20),
    "braces": "echo " + "{a,b,c,d}" * 40,
    "range": "echo {1..99999999999}",
    "substitutions": "echo " + "$(" * 10_000 + "ls" + ")" * 10_000,
    "subshells": "( " * 10_000 + "ls" + " )" * 10_000,
    "parameters": "echo " + "${a:-" * 10_000 + "}" * 10_000,
    "paths": "upload {1..60000}",
    "wrappers": "env " * 10_000 + "ls",
    "doubling": "a=xxxxxxxx; " + "a=$a$a; " * 60,
    "calls": "f0() { :; }; "
    + "".join(f"f{n + 1}() {{ f{n}; f{n}; }}; " for n in range(40))
    + "f40",
    "eval": "x='eval $x'; eval $x",
}
BELOW = {
    "heredoc": "cat > notes.md <<E\n" + "Prose about ../private and $HOME.\n" * 31_000 + "E\n",
    "quoted text": "echo '" + "x " * 1_000_000 + "'\n",
    "words": "echo " + "word " * 20_000 + "\n",
    "commands": "echo a && ls src; " * 2000 + "\n",
    "loop": "for i in {1..10000}; do touch build/$i; done\n",
    "branches": "".join(f"make a{n} && v{n}=x || cd src/..; " for n in range(40)) + "\n",
    "depth": "echo " + "$(echo " * 30 + ")" * 30 + "\n",
    "appends": "echo some text here >> a.txt\n" * 2000,
    "new files": "touch f{1..3000}; for i in {1..300}; do make $i > o$i || rm o$i; done\n",
    "fork bomb": ":(){ :|:& };:\n",
}


@pytest.mark.parametrize("name", PAST)
def test_past_a_limit_is_refused(world, name):
    assert predict(world, PAST[name]).rule == "limit"


@pytest.mark.parametrize("name", BELOW)
def test_below_the_limits_what_follows_is_still_judged(world, name):
    assert predict(world, BELOW[name] + "cat README.md").reason == ""
    assert predict(world, BELOW[name] + "cat .env").rule == "closed[3]"


def test_a_link_made_after_many_files_is_still_followed(world):
    assert predict(world, "touch f{1..2000}; ln -s ../private p; cat p/env.sh").rule == "closed[1]"
    assert not predict(world, "touch f{1..2000}; rm live; mkdir live; touch live/x").denied


def test_a_walk_past_its_cap_is_refused_with_a_narrower_command(world, monkeypatch):
    monkeypatch.setattr(survey, "MAX_ENTRIES", 5)
    found = predict(world, "grep -r x src", closed=["**/absent.py"])
    assert found.rule == "limit"
    assert "grep -r x src --exclude-dir=" in found.reason


def test_each_command_is_counted_once(world, monkeypatch):
    monkeypatch.setattr(limits, "MAX_STEPS", 100)
    assert not predict(world, "echo a\n" * 100).denied
    assert predict(world, "echo a\n" * 101).rule == "limit"


TOKENS = """
cat cd echo rm eval find xargs printf read set test ln sh -c -r -exec x= a[ ] if then fi for in do
done case esac src live .. / ~ * ? [ { } , ( ) $ ${ $( $(( ` ' " \\ ; & | < > << :- # % $U $@ 9 é
"""


@settings(max_examples=1000)
@given(st.lists(st.sampled_from([*TOKENS.split(), *" " * 20, "\n"]), max_size=14).map("".join))
def test_no_text_crashes_the_interpreter_or_hides_the_command_before_it(world, text):
    assert predict(world, f"cat .env\n{text}").denied
