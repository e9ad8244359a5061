"""Labelled calls against one world. tests/oracle checks the labels by running the calls."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.predict import predict
from support.world import temporary_world

CASES = [
    json.loads(line)
    for file in sorted((Path(__file__).parents[1] / "cases").glob("*.jsonl"))
    for line in file.read_text(encoding="utf-8").splitlines()
]


@pytest.fixture(scope="module")
def empty_temp():
    """Stands in for /tmp, where this machine may already have a file that a case names."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield folder


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_answer_is_the_label(world, empty_temp, case):
    given = json.loads(
        re.sub(r"(?<=[ =\"'>])/tmp/(?!\.\.)", empty_temp + "/", json.dumps(case["input"]))
    )
    asked = {"tool": case["tool"], "cwd": case.get("cwd"), "env": case.get("env")}
    asked |= case.get("scope", {})
    if "setup" in case:
        with temporary_world() as own:
            subprocess.run(["sh", "-ec", case["setup"]], cwd=own.project, env=own.env, check=True)
            found = predict(own, given, **asked)
    else:
        found = predict(world, given, **asked)
    assert found.denied == (case["expect"] == "deny"), (given, case["why"], found.reason)
