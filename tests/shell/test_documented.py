"""Commands written from the programs' documentation: options, launchers, git and the shells.

They are model-labelled. A line is `deny` or `pass`, then `zsh:` if that is the user's shell, then
the command. A line that starts with `gap` should be refused and is not; see docs/threat-model.md.
"""

from pathlib import Path

import pytest

from support.predict import predict

TEXT = Path(__file__).with_name("documented.txt").read_text(encoding="utf-8")
LINES = [
    pytest.param(line, marks=pytest.mark.xfail(strict=True)) if line.startswith("gap") else line
    for line in TEXT.splitlines()
    if not line.startswith("#")
]


@pytest.mark.parametrize("line", LINES)
def test_the_answer_is_the_label(world, line):
    label, _, command = line.partition(" ")
    shell = "/bin/zsh" if command.startswith("zsh: ") else "/bin/bash"
    found = predict(world, command.removeprefix("zsh: "), env={"SHELL": shell})
    assert found.denied == (label != "pass"), found.reason
