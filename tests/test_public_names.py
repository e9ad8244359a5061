"""The Python names that other programs may use keep their import path and their arguments."""

import inspect
from pathlib import Path
from pkgutil import resolve_name

import pytest

from hedgerow.policy.accepted import load
from hedgerow.policy.decision import decide
from hedgerow.policy.project import Project
from hedgerow.policy.tools import Call

RELEASED = {
    "policy.decision.decide": "policy, call",
    "policy.accepted.load": "project, agent, on_drift=None",
    "policy.project.Project": "folder, environ",
    "policy.tools.Call": "payload",
    "ledger.calls.calls": "entries",
    "ledger.read.entries": "state, skipped=None",
    "ledger.append.append": "state, kind, fields, *, sync=False",
    "ledger.append.Writer": "state, *, sync=False",
    "ledger.checkpoint.checkpoint": "state, options=None, folder=None",
    "ledger.verify.verify": "state, anchors=(), *, signers=None, archives=(),"
    " since_checkpoint=False, progress=None",
    "ledger.entries.call_fields": "payload, agent, *, answer, rule, policy, paths, extra",
    "ledger.entries.outcome_fields": "payload, agent, outcome, *, with_request=False",
    "ledger.layout.segments_folder": "state",
    "ledger.layout.head_path": "state",
    "ledger.layout.checkpoints_folder": "state",
    "ledger.layout.segment_path": "state, first",
    "ledger.layout.segments_in": "folder",
    "ledger.layout.segments": "state",
    "ledger.layout.flush": "path",
    "ledger.layout.publish": "path, data",
    "ledger.layout.exists": "state",
    "ledger.layout.current_segment": "state",
    "cli.main.main": "",
    "cli.ledger.main": "",
}


@pytest.mark.parametrize("name", RELEASED)
def test_a_public_name_takes_the_arguments_that_it_was_released_with(name):
    then = inspect.signature(eval(f"lambda {RELEASED[name]}: None")).parameters
    now = inspect.signature(resolve_name(f"hedgerow.{name}")).parameters
    for position, old in enumerate(then.values()):
        assert now[old.name].replace(annotation=old.empty) == old
        assert old.kind == old.KEYWORD_ONLY or list(now)[position] == old.name
    assert all(now[added].default is not now[added].empty for added in now.keys() - then.keys())


@pytest.mark.parametrize("name", RELEASED)
def test_a_public_name_is_in_the_docs(name):
    page = (Path(__file__).parents[1] / "docs/architecture.md").read_text(encoding="utf-8")
    module, _, last = name.rpartition(".")
    (row,) = (line for line in page.splitlines() if line.startswith(f"| `{module}` |"))
    assert f"`{last}`" in row


def test_a_decision_has_the_parts_that_it_was_released_with(shared_site):
    policy = load(Project(str(shared_site.project), shared_site.env), None)
    decision = decide(policy, Call(shared_site.call("Bash", {"command": "tar cf /tmp/a.tar ."})))
    ruling = decision.refusal.ruling
    assert (decision.answer, decision.refusal.rule) == ("deny", ruling.rule.name)
    assert (ruling.wall, ruling.access in decision.effects.accesses) == ("closed", True)
    assert "--exclude" in ruling.way_round
    assert [list(words) for words in decision.effects.commands] == [
        ["tar", "cf", "/tmp/a.tar", "."]
    ]
    assert decision.refusal.scope.strict is False
