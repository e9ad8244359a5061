"""One line tests a pack's rule: its id, or `pass`, and then a command.

    test_rules = rule_tests("git-remote", '''
        force-push  git push -f
        pass        git push
    ''')

`⏎` stands for a newline. The commands are judged, and never run.
"""

import pytest

from hedgerow.policy.packs.catalog import Pack

from .predict import predict


def broken_rule(world, pack, command, **keys):
    """The id of the pack's rule that refuses a call, or `pass`. Every path is open."""
    scope = {"write": ["/"], "read_only": [], "closed": [], "refuse": [{"pack": pack}]}
    found = predict(world, command, **{**scope, **keys})
    return found.pack_rule.removeprefix(f"{pack}/") if found.pack_rule else found.rule or "pass"


def rule_tests(pack, lines):
    """Return a test of each line. It also fails if one of the pack's rules has no line."""
    cases = [line.split(None, 1) for line in lines.splitlines() if line.strip()]

    @pytest.mark.parametrize(("expected", "command"), [*cases, ("", "every rule has a line")])
    def test(world, expected, command):
        if expected:
            assert broken_rule(world, pack, command.replace("⏎", "\n")) == expected
        else:
            assert {rule.id for rule in Pack(pack).rules} <= {case[0] for case in cases}

    return test
