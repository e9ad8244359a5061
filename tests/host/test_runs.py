"""`hedgerow runs` after runs of a real Claude Code."""

import json

import pytest

from support import host
from support.site import BIN

pytestmark = pytest.mark.host

FLAGS = ["--permission-mode", "default", "--allowedTools", "Bash(rm *)", "Bash(touch *)"]


def test_a_kept_run_its_resumption_and_a_plain_one(site):
    def run(prompt, commands, *flags, launcher=(str(BIN / "hedgerow"), "run", "--")):
        steps = [{"name": "Bash", "input": {"command": command}} for command in commands]
        more = {"launcher": launcher, "home": site.home, "prompt": prompt}
        return host.run(site.project, [*steps, f"Did: {prompt}"], [*flags, *FLAGS], **more)[
            "result"
        ]

    def rows(*words):
        said = site.run("hedgerow", "runs", "--json", *words).stdout
        return [json.loads(line) for line in said.splitlines()]

    (site.project / "draft.txt").write_text("uncommitted\n")
    first = run("Tidy up", ["rm draft.txt", "touch a", "cat .env"])
    resumed = run("Go on", [], "--resume", first["session_id"])
    plain = run("Plain", ["touch b"], launcher=())
    one, two, three = found = rows()
    totals = [each["total_cost_usd"] for each in (first, resumed, plain)]
    costs = [totals[0], totals[1] - totals[0], totals[2]]
    assert [row["cost_usd"] for row in found] == pytest.approx(costs) and min(costs) > 0
    assert [one[key] for key in ("added", "deleted", "refusals", "exit")] == [1, 1, 1, 0]
    assert (three["id"], three["exit"], three["added"]) == (plain["session_id"], None, 1)
    for row, prompt in ((one, "Tidy up"), (three, "Plain")):
        (shown,) = rows(row["id"][:8])
        assert (shown["prompt"], shown["answer"]) == (prompt, f"Did: {prompt}")
    assert rows(first["session_id"])[0]["id"] == two["id"]
    table = site.run("hedgerow", "runs").stdout
    print(table, site.run("hedgerow", "runs", one["id"]).stdout)
    assert max(map(len, table.splitlines())) <= 80
