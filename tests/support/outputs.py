"""What Claude Code writes, made up: results, streams and transcripts."""

import itertools
import json
import random
import uuid
from datetime import datetime

UNLISTED = "This command requires approval"


def call(given, tool="Bash", identity=None):
    """An entry of `permission_denials`."""
    given = {"command": given} if isinstance(given, str) else given
    identity = identity or f"toolu_{uuid.uuid4().hex}"
    return {"tool_name": tool, "tool_use_id": identity, "tool_input": given}


def result(*refused, **keys):
    denials = [call(each) if isinstance(each, str) else each for each in refused]
    return {
        "type": "result",
        "subtype": "success",
        "is_error": False,
        "num_turns": 9,
        "session_id": str(uuid.uuid4()),
        "permission_denials": denials,
        "uuid": str(uuid.uuid4()),
        **keys,
    }


def init(session, **keys):
    return {"type": "system", "subtype": "init", "session_id": session, **keys}


def exchange(made, text=UNLISTED, is_error=True, **keys):
    """A call and its answer. `session_id` makes them a stream's, and `sessionId` a transcript's."""
    identity = made["tool_use_id"]
    use = {"type": "tool_use", "id": identity, "name": made["tool_name"]}
    answer = {"type": "tool_result", "tool_use_id": identity, "content": text, "is_error": is_error}
    return [
        {
            "type": "assistant",
            "message": {"content": [use | {"input": made["tool_input"]}]},
            **keys,
        },
        {"type": "user", "message": {"content": [answer]}, **keys},
    ]


def stream(session, *refused, time=None, cwd=None):
    calls = [call(each) if isinstance(each, str) else each for each in refused]
    talk = [m for each in calls for m in exchange(each, session_id=session, timestamp=time)]
    return [init(session, cwd=cwd, timestamp=time), *talk, result(*calls, session_id=session)]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


# Synthetic runs of two agents, with the totals of a published account of a site's maintenance.
CLOSED = ["~/site/public_html", {"path": "~/site/private/env.sh", "cause": "settings"}]
_BY_CAUSE = (
    (
        "cd ~/site/public_html && php metrics.php --build",
        "cat ../public_html/build.txt",
        ". ../private/env.sh; ls live/ | head",
    ),
    (". ../private/env.sh && php metrics.php --ledger list", "printenv"),
    (
        "for p in agent/ press/; do curl -s https://example.com/$p; done",
        "grep -rn TODO src | head",
        "N=3 php metrics.php",
    ),
    ("tail -n 1 ~/site/private/var/ledger.jsonl", "perl -e 'print 1; print 2'"),
)
# First run, last run, runs, refused runs, and the refusals of each cause.
_PERIODS = (
    ("2026-09-21T01:00", "2026-10-04T01:00", 71, 68, (151, 56, 211, 79)),
    ("2026-10-04T05:00", "2026-10-09T21:00", 43, 34, (1, 0, 46, 18)),
)
_PYTHON, _JQ = 'cd data; python3 -c "import json; print(1)"', "jq .count data/a.json | sort"
_DESK = [[_PYTHON, _JQ]] * 36 + [[_PYTHON]] * 13 + [[_JQ, _PYTHON]] * 3 + [[_JQ]] * 20 + [[]] * 2


def write_site_runs(folder):
    chance = random.Random(1)

    def save(agent, first, last, runs):
        (folder / agent).mkdir(parents=True, exist_ok=True)
        first, last = datetime.fromisoformat(first), datetime.fromisoformat(last)
        for place, commands in enumerate(chance.sample(runs, len(runs))):
            started = first + (last - first) * place / (len(runs) - 1)
            (folder / agent / f"{started:%Y-%m-%dT%H%MZ}.json").write_text(lines(result(*commands)))

    for first, last, count, refused, totals in _PERIODS:
        pool = [
            command
            for commands, total in zip(_BY_CAUSE, totals, strict=True)
            for command in itertools.islice(itertools.cycle(commands), total)
        ]
        chance.shuffle(pool)
        runs = [pool[n::refused] for n in range(refused)] + [[]] * (count - refused)
        save("maintenance", first, last, runs)
    save("ads-desk", "2026-10-05T01:16", "2026-10-11T11:35", _DESK)
