"""Install and uninstall give a settings file back to the byte, however it is laid out."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hedgerow.clients.claude.hook_entries import entries
from hedgerow.install.settings import NOTES_FILE, Settings

LINT = '{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}'
FILES = {
    "blank line": '{\n  "permissions": {\n    "allow": [\n      "Read",\n\n      "Edit"\n]\n}\n}\n',
    "empty event": '{\n  "hooks": {\n    "SessionStart": []\n  },\n  "model": "opus"\n}\n',
    "empty hooks": '{\n  "hooks": { },\n  "model": "opus"\n}\n',
    "inline array": '{\n  "permissions": {\n    "deny": ["WebFetch"]\n  }\n}\n',
    "inline hooks": f'{{\n  "hooks": {{"PreToolUse": [{LINT}]}}\n}}\n',
    "no final newline": '{\n  "model": "opus"\n}',
    "one line": '{"model":"opus"}',
    "escapes and numbers": '{\n\t"env": {"A": "\\u00fc\\/ü\\ud800 }]"},\n\t"n": [1.50, 1e3]\n}\n\n',
    "escaped key": '{"\\u0068ooks" : {"St\\u006fp" : [\n]}}',
    "BOM and CRLF": '\ufeff{\r\n    "model": "opus"\r\n}\r\n',
    "empty object": "{\n}\n",
    "empty file": "",
    "blank file": "\ufeff\r\n",
}


def is_wired(text):
    events = json.loads(text.encode())["hooks"]
    return all(events[event].count(group) == 1 for event, group in entries().items())


def only_gains(before, after):
    """Whether all of `before` but its blank space is in `after`, in order."""
    rest = iter(after)
    return all(character in rest for character in "".join(before.split()).lstrip("\ufeff"))


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_the_commands_give_the_file_back(bare, text):
    file = bare.write(bare.settings_file, text)
    bare.do("install")
    wired = file.read_bytes().decode()
    assert is_wired(wired) and only_gains(text, wired)
    bare.do("install")
    assert file.read_bytes().decode() == wired
    bare.do("uninstall")
    assert file.read_bytes().decode() == text


@pytest.mark.parametrize("flag, name", [("--local", ".claude/settings.local.json"),
                                        ("--user", "~/.claude/settings.json")])  # fmt: skip
def test_the_installed_program_does_so_at_each_level(fresh, flag, name):
    file = fresh.home / name[2:] if name.startswith("~") else fresh.project / name
    file.parent.mkdir(exist_ok=True)
    file.write_text(FILES["empty event"])
    assert fresh.run("hedgerow", "install", flag).returncode == 0
    assert is_wired(file.read_text())
    assert fresh.run("hedgerow", "uninstall", flag).returncode == 0
    assert file.read_text() == FILES["empty event"]


@pytest.mark.parametrize("indent", [2, 4, "\t", None])
def test_our_entries_are_laid_out_like_the_rest(bare, indent):
    theirs = {"hooks": {"Stop": [], "PreToolUse": [json.loads(LINT)]}, "model": "opus"}
    file = bare.write(bare.settings_file, json.dumps(theirs, indent=indent))
    bare.do("install")
    assert file.read_text() == json.dumps(bare.read(file), indent=indent)


def test_a_file_that_the_client_rewrote_keeps_the_clients_layout(bare):
    def as_client_saves(data):
        return json.dumps({**data, "permissions": {"allow": ["Read"]}}, indent=2) + "\n"

    theirs = {"hooks": {"SessionStart": []}, "model": "opus"}
    file = bare.write(bare.settings_file, theirs)
    bare.do("install")
    bare.write(file, as_client_saves(bare.read(file)))
    bare.do("uninstall")
    assert file.read_text() == as_client_saves(theirs)


def test_hooks_that_a_person_adds_around_ours_stay(bare):
    file = bare.write(bare.settings_file, FILES["no final newline"])
    bare.do("install")
    data, lint = bare.read(file), json.loads(LINT)
    data["hooks"]["PreToolUse"].append(lint)
    data["hooks"]["Stop"][0]["hooks"] += lint["hooks"]
    bare.write(file, json.dumps(data, indent=2))
    bare.do("uninstall")
    left = {"PreToolUse": [lint], "Stop": [{"hooks": lint["hooks"]}]}
    assert file.read_text() == json.dumps({"model": "opus", "hooks": left}, indent=2)


@pytest.mark.parametrize("notes", [None, "", "[]", '{"a": 1}'])
def test_without_its_note_uninstall_drops_only_the_empty_list(bare, notes):
    file = bare.write(bare.settings_file, FILES["empty event"])
    bare.do("install")
    noted = bare.path(bare.project.state) / NOTES_FILE
    noted.unlink() if notes is None else noted.write_text(notes)
    bare.do("uninstall")
    assert file.read_text() == '{\n  "model": "opus"\n}\n'


def test_a_note_does_not_outlive_the_place_that_it_is_about(bare):
    for text in (FILES["empty event"], FILES["one line"]):
        file = bare.write(bare.settings_file, text)
        bare.do("install")
        bare.do("uninstall")
        assert file.read_text() == text


_SPACE = st.sampled_from(["", "", " ", "\n", "\n  ", "\n    ", "\r\n\t", "\n\n  ", " \n", "\r"])
_TEXT = st.text(st.sampled_from('a ü"\\/{}[],:\n\u2028'), max_size=4)
_HOOK = st.fixed_dictionaries({"type": st.just("command"), "command": _TEXT})
_GROUPS = st.lists(st.fixed_dictionaries({"hooks": st.lists(_HOOK, max_size=1)}), max_size=2)
_EVENTS = st.dictionaries(st.sampled_from([*entries(), "Notification"]), _GROUPS, max_size=3)
_SETTINGS = st.fixed_dictionaries({}, optional={"note": _TEXT, "hooks": _EVENTS, "n": st.just([])})


def laid_out(draw, value):
    """The JSON of a value, with any blank space wherever JSON allows it."""
    if isinstance(value, dict):
        members = (f"{laid_out(draw, k)}:{laid_out(draw, v)}" for k, v in value.items())
        text = "{" + (",".join(members) or draw(_SPACE)) + "}"
    elif isinstance(value, list):
        text = "[" + (",".join(laid_out(draw, each) for each in value) or draw(_SPACE)) + "]"
    else:
        text = json.dumps(value, ensure_ascii=draw(st.booleans()))
    return draw(_SPACE) + text + draw(_SPACE)


@settings(max_examples=200)
@given(theirs=_SETTINGS, bom=st.sampled_from(["", "\ufeff"]), edit=st.booleans(), data=st.data())
def test_any_layout_comes_back_with_any_edit_made_since(tmp_path, theirs, bom, edit, data):
    def edited(text):
        return text.replace("{", '{ "added" : [1.0] ,', 1) if edit and theirs else text

    file, before = tmp_path / "settings.json", bom + laid_out(data.draw, theirs)
    file.write_bytes(before.encode())
    Settings(file, str(tmp_path)).note_empty_places()
    wired = Settings(file).wired().after
    assert is_wired(wired) and only_gains(before, wired)
    file.write_bytes(edited(wired).encode())
    assert Settings(file).wired() is None
    assert Settings(file, str(tmp_path)).unwired().after == edited(before)
