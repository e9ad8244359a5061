"""In a real Claude Code, the briefing reaches the model and its subagents."""

import json

import pytest
from permissions.asking import ask_client, ask_model

from hedgerow.session.briefing.permissions import FORMS
from support import host

pytestmark = pytest.mark.host

DELEGATE = {
    "name": "Agent",
    "input": {"description": "look", "prompt": "LANE-1", "run_in_background": False},
}


def play(site, steps, *flags, agent=None, **options):
    env = {"HEDGEROW_AGENT": agent} if agent else {}
    return host.run(site.project, steps, flags, home=site.home, env=env, **options)


def told(seen, lane=False):
    """All the text in the first request of the main agent, or of its subagent."""
    for request in (each for each in seen["requests"] if each.get("tools")):
        if ("LANE-1" in json.dumps(request["messages"][0])) == lane:
            return "\n".join(host._text(message["content"]) for message in request["messages"])
    raise AssertionError(seen["stderr"])


def test_two_agents_and_their_subagents_get_their_own_briefings(site):
    desk = {"write": ["~/scratch"], "closed": [{"path": "src", "instead": "Ask upkeep."}]}
    site.accept(
        agents={"upkeep": {}, "desk": desk}, stop={"checks": [{"name": "unit", "run": ":"}]}
    )
    (site.project / "desk.json").write_text('{"permissions": {"allow": ["Bash(jq *)"]}}')
    starts = {"upkeep": ["--allowedTools", "Bash(php *)"], "desk": ["--settings", "desk.json"]}
    for agent, flags in starts.items():
        printed = site.run("hedgerow", "brief", "--agent", agent, *flags).stdout.strip()
        seen = play(site, [DELEGATE], *flags, agent=agent, subagents={"LANE-1": ["seen"]})
        assert printed in told(seen)
        for text in (told(seen), told(seen, lane=True)):
            assert "Fetch the live page by its URL" in text
            assert ("`php *`" in text) == (agent == "upkeep")
            assert ("`jq *`" in text) == ("Ask upkeep." in text) == (agent == "desk")
        assert "unit (`:`)" in told(seen) and "unit (`:`)" not in told(seen, lane=True)


def test_a_resumed_run_is_told_what_it_was_refused(site):
    first = play(site, [{"name": "Bash", "input": {"command": "awk 1 README.md"}}] * 2)
    assert "recent refusals" not in told(first)
    second = play(site, [], "--resume", first["result"]["session_id"])
    assert '2 times: Bash "awk 1 README.md"' in told(second)


def test_the_longest_briefing_arrives_whole(site):
    closed = [
        {"path": f"room{n}", "instead": f"Hint {n}. " + "\U0001f6aa" * 40} for n in range(400)
    ]
    site.accept(closed=closed)
    printed = site.run("hedgerow", "brief").stdout.strip()
    assert len(printed.encode("utf-16-le")) > 16_000
    assert printed in told(play(site, []))


@pytest.mark.parametrize("mode", ["default", "acceptEdits"])
def test_what_it_says_of_each_shell_form_is_what_the_client_does(fresh, mode):
    group = {"args": ["--permission-mode", mode, "--allowedTools", "Bash(p *)"]}
    probes = list(FORMS.values())
    expected = [each.verdict for each in ask_model(fresh, group, probes)]
    assert [verdict for verdict, _ in ask_client(fresh, group, probes)] == expected
