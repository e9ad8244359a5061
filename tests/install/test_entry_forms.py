"""The guard's entry names an unset HOME. Its first form does not, and is never wired beside it."""

import pytest

from hedgerow.clients.claude.hook_entries import entries
from hedgerow.clients.claude.launch import merged_settings
from hedgerow.clients.claude.wiring import Wiring
from hedgerow.session.config_change import objection

USER = "~/.claude/settings.json"
NOW, FIRST = (
    {"hooks": {event: [group] for event, group in entries(first_form=first).items()}}
    for first in (False, True)
)


@pytest.mark.parametrize("home", [None, ""])
def test_without_home_the_refusal_says_so(shared_site, home):
    answer = shared_site.bash("true", HOME=home)
    assert answer.denied and "HOME is not set" in answer.reason
    assert "not installed" not in answer.reason


def test_the_first_form_is_the_released_command():
    assert FIRST["hooks"]["PreToolUse"][0]["hooks"][0]["command"] == (
        'h="$HOME/.hedgerow/hook"; [ -s "$h" ] || { echo \'This project is guarded by hedgerow,'
        " which is not installed for this user. A person must run this in a clone of hedgerow:"
        ' make install PROJECT=<this project>\' >&2; exit 2; }; "$h" pre-tool-use || exit 2'
    )


def test_the_first_form_is_sound_until_install_replaces_it(installed):
    installed.write(installed.settings_file, FIRST)
    wiring = Wiring(installed.project)
    assert wiring.findings() == []
    assert merged_settings(wiring, None)["hooks"] == FIRST["hooks"]
    assert objection(installed.project, None, {"session_id": "s1"}) is None
    installed.do("install")
    assert installed.read(installed.settings_file) == NOW


def test_install_matches_the_form_of_the_users_settings(bare):
    bare.write(USER, FIRST)
    bare.do("install", "--user")
    bare.do("install")
    assert bare.read(USER) == bare.read(bare.settings_file) == FIRST


def test_both_forms_at_once_are_named_and_fixed(installed):
    installed.write(USER, FIRST)
    report = installed.run("doctor").out
    assert "recorded twice" in report and "install --user" in report
    installed.do("install", "--user")
    assert installed.read(USER) == installed.read(installed.settings_file) == NOW
