"""Model-labelled calls under one list of hosts. They are only judged, never run."""

import json
from pathlib import Path

import pytest

from support.predict import predict

HOSTS = ["example.com", "*.example.org"]


def lines(name):
    return (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()


LABELLED = [json.loads(line) for line in lines("labelled.jsonl")]


@pytest.mark.parametrize("case", LABELLED, ids=lambda c: c["id"])
def test_the_answer_is_the_label(world, case):
    found = predict(world, case["input"], tool=case["tool"], hosts=HOSTS)
    assert found.rule == ("hosts" if case["expect"] == "deny" else None), found.reason


@pytest.mark.parametrize("command", lines("refused.txt"))
def test_a_connection_elsewhere_is_refused_only_with_the_key(world, command):
    assert predict(world, command, hosts=HOSTS).rule == "hosts"
    assert not predict(world, command).denied


@pytest.mark.parametrize("command", lines("passed.txt"))
def test_text_loopback_and_listed_hosts_pass(world, command):
    assert predict(world, command, hosts=HOSTS).reason == ""
