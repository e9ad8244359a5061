"""Every case labelled "executed" gets that label again when it is run and watched."""

import json
from pathlib import Path

import pytest

from support.oracle import missing_tools, observe_case

pytestmark = pytest.mark.oracle

EXECUTED = [
    case
    for file in sorted((Path(__file__).parent.parent / "cases").glob("*.jsonl"))
    for case in map(json.loads, file.read_text(encoding="utf-8").splitlines())
    if case.get("truth") == "executed"
    # The oracle has only Bash and the plain world.
    and not case.keys() & {"ran_in", "setup", "env", "scope"}
]


def test_the_oracle_has_its_tools():
    assert missing_tools() == []


@pytest.mark.parametrize("case", EXECUTED, ids=lambda case: case["id"])
def test_label_is_what_the_call_really_does(case):
    seen = observe_case(case)
    assert "command not found" not in seen.stderr, "install the program that this case runs"
    assert seen.verdict == case["expect"], (case["input"], seen.evidence, seen.stderr)
