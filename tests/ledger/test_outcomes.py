"""What became of each call, from events in the order and words that Claude Code gives them."""

import pytest

from hedgerow.clients.claude import outcomes
from hedgerow.ledger import layout, tail
from hedgerow.ledger.append import append
from hedgerow.ledger.calls import calls
from hedgerow.ledger.entries import call_fields, session_fields


class Run:
    def __init__(self, book, session="s1", source="startup"):
        self.book, self.base = book, {"session_id": session, "cwd": "/site"}
        append(
            book.state,
            "session-start",
            session_fields(self.base | {"source": source}, None, "source"),
        )

    def call(self, number, tool="Bash"):
        return {"tool_use_id": f"t{number}", "tool_name": tool, "tool_input": {"command": "make"}}

    def judge(self, number, answer="silent", tool="Bash"):
        payload = self.base | self.call(number, tool)
        fields = call_fields(
            payload, None, answer=answer, rule=None, policy=None, paths=[], extra={}
        )
        append(self.book.state, "call", fields)

    def then(self, record, number, tool="Bash", **more):
        record(self.book.state, self.base | self.call(number, tool) | more, None)

    def batch(self, responses):
        listed = [self.call(number) | {"tool_response": text} for number, text in responses.items()]
        outcomes.record_batch(self.book.state, self.base | {"tool_calls": listed}, None)

    @property
    def results(self):
        return [(call.outcome, call.by, call.reason) for call in calls(self.book.entries)]


@pytest.fixture
def run(book):
    return Run(book)


@pytest.mark.parametrize(
    ("text", "by", "reason"),
    [
        ("This command requires approval", "list", "unlisted"),
        ("This Bash command contains multiple operations. The following part", "list", "unlisted"),
        ("A variable in this command can't be checked before it runs", "list", "shell-construct"),
        ("Contains simple_expansion", "list", "shell-construct"),
        ("A here-document with an unquoted end marker can run", "list", "shell-construct"),
        ("This command changes folder more than once, so", "list", "shell-construct"),
        ("cp with flags requires manual approval to ensure", "list", "unlisted"),
        ("find with '-exec' can run commands", "list", "unlisted"),
        ("/a resolves to /p, which is outside the allowed working directories", "list", "outside"),
        ("touch to '/p' was blocked by a deny rule.", "rule", "deny-rule"),
        ("tail in '/p' was blocked. For security, Claude Code may only", "list", "outside"),
        ("Output redirection to '/p' needs approval.", "list", "shell-write"),
        ("Claude requested permissions to write to /p, but you haven't", "list", "unlisted"),
        ("Permission to use Bash has been denied because of don't ask mode.", "list", "dont-ask"),
        ("Permission for this tool use was denied. It requires approval", "list", "unlisted"),
        ("Permission to use Bash with command id has been denied.", "rule", "deny-rule"),
        (
            "Permission to use Bash with command don't ask mode has been denied.",
            "rule",
            "deny-rule",
        ),
        ("Permission to use Bash has been denied. IMPORTANT: You", "list", "unlisted"),
        ("Permission to read /p has been denied.", "rule", "deny-rule"),
        ("The user doesn't want to proceed with this tool use.", "person", "declined"),
        ("PreToolUse:Bash hook error: [./mine]: requires approval", "hook", "hook"),
        ('PreToolUse:Bash hook error: [h="$HOME/.hedgerow/hook"]: late', "guard", "unrecorded"),
        ("Words that a later release may choose", "unknown", None),
    ],
)
def test_a_judged_call_that_never_ran_was_refused(run, text, by, reason):
    run.judge(1)
    run.batch({1: text + " s3cr3t"})
    assert run.results == [("refused", by, reason)]
    assert b"s3cr3t" not in b"".join(run.book.lines)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        (
            "File is in a directory that is denied by your permission settings.",
            ("refused", "rule", "deny-rule"),
        ),
        (
            "Error: No such tool available: X. X is disabled for this session",
            ("refused", "rule", "tool-disabled"),
        ),
        ("Error: No such tool available: Nope", ("failed", None, "invalid")),
        ("InputValidationError: Bash failed", ("failed", None, "invalid")),
        ("String to replace not found.\nString: requires approval", ("failed", None, "invalid")),
    ],
)
def test_a_call_that_the_guard_never_saw_is_recorded_whole(run, text, result):
    run.batch({1: f"<tool_use_error>{text}</tool_use_error>"})
    assert run.results == [result]
    assert run.book.entries[-1]["command"] == "make"


def test_output_that_reads_like_a_refusal_is_not_one(run):
    run.judge(1)
    run.judge(2)
    run.then(outcomes.record_ran, 1)
    run.then(outcomes.record_failure, 2, error="This command requires approval")
    run.batch(dict.fromkeys([1, 2], "This command requires approval"))
    assert run.results == [("ran", None, None), ("failed", None, "error")]


def test_refusals_by_the_guard_and_the_classifier_count_once(run):
    run.judge(1, "deny")
    run.judge(2)
    run.then(outcomes.record_denied, 2)
    run.batch({1: "PreToolUse:Bash hook error: no", 2: "Auto mode is unavailable"})
    assert [result[:2] for result in run.results] == [
        ("refused", "guard"),
        ("refused", "classifier"),
    ]


def test_an_observed_call_is_not_a_refusal(run):
    run.judge(1, "observe")
    run.then(outcomes.record_ran, 1)
    assert run.results == [("ran", None, None)]


def test_a_skills_refused_inline_command_is_a_refusal(run):
    error = (
        'Shell command permission check failed for pattern "!`x`": This command requires approval'
    )
    run.then(outcomes.record_failure, 1, "Skill", error=error)
    run.then(outcomes.record_failure, 2, "mcp__a__b", error=error)
    assert run.results == [("refused", "list", "inline-command"), ("failed", None, "error")]


def test_cancelled_interrupted_and_unfinished_calls_are_not_refusals(run):
    for number in range(4):
        run.judge(number)
    run.batch({0: "<tool_use_error>Cancelled", 1: "[Request interrupted by user]", 2: [{"a": 1}]})
    assert [result[0] for result in run.results] == ["failed", "failed", "unknown", "unknown"]


def test_an_outcome_is_found_far_back_and_in_the_segment_before(run, monkeypatch):
    monkeypatch.setattr(tail, "_BLOCK", 97)
    monkeypatch.setattr(layout, "SEGMENT_BYTES", 4000)
    run.judge(1)
    run.then(outcomes.record_ran, 1)
    run.judge(2)
    assert len(run.book.add(30, "filler", text='"session":"s1","tool_use_id":"t2",').segments) == 2
    run.batch({1: "ok", 2: "new words"})
    assert run.results == [("ran", None, None), ("refused", "unknown", None)]


def test_the_same_id_in_another_session_or_run_is_another_call(book):
    denied = "<tool_use_error>File is in a directory that is denied by your permission settings."
    first, other = Run(book), Run(book, "s2")
    first.judge(1, "deny")
    other.batch({1: denied})
    Run(book, source="resume").batch({1: denied})
    assert [(call.by, call.run) for call in calls(book.entries)] == [
        ("guard", 1),
        ("rule", 2),
        ("rule", 5),
    ]


def test_compaction_does_not_start_a_new_run(run):
    run.judge(1)
    Run(run.book, source="compact").batch({1: "new words"})
    assert [(call.outcome, call.run) for call in calls(run.book.entries)] == [("refused", 1)]


@pytest.mark.parametrize("listed", [None, "x", {"a": 1}, [], [1, None, {}]])
def test_a_malformed_batch_records_nothing(run, listed):
    outcomes.record_batch(run.book.state, {"tool_calls": listed}, None)
    assert run.results == []
