"""`hedgerow run`: start Claude Code, keep its stream, and end with a code that tells the truth.

A kept run is `<state>/runs/<YYYYMMDDTHHMMSSZ>-<id>.jsonl`. Its format is a promise:

    {"type":"hedgerow_run","v":1,"agent":...,"started":...,"id":...,"prompt":...}
    the client's stream-json, a message a line
    {"type":"hedgerow_end","verdict":...,"changed":...,"exit":...,...}, unless we were killed

Later releases may add keys to the first line and the last.
"""

import fcntl
import json
import os
import re
import secrets
import signal
import subprocess
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ...clients.claude.launch import Command
from ...clients.claude.stream import Stream, lines_of, message_on
from ...clients.claude.stream_output import Outlet, Output, json_line
from ...clients.claude.transcript import dollars
from ...common.process import output_of
from ...ledger.format import now
from ...policy.presence import RUN_VARIABLE
from ...policy.scope.store import write_whole
from ..history import position
from ..run_log.details import first_lines
from ..run_log.runs import cost_of, transcript_of
from .outcome import RunOutcome, outcome_of
from .preflight import COULD_NOT_START, NotStarted, RunPlan, plan

_FORWARDED = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")
_CAP_VARIABLE, _CLIENTS_CAP = "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", 8


def run(
    words: Sequence[str],
    agent: str | None,
    max_refusals: int | None,
    environ: Mapping[str, str],
    tell: Callable[[str], None],
) -> int:
    """Return the exit code. `tell` gets each line for stderr, the summary last."""
    _fill_standard_descriptors()
    command, run_id = Command.parse(words), secrets.token_hex(4)
    try:
        planned = plan(command, agent, os.getcwd(), {**environ, RUN_VARIABLE: run_id})
    except NotStarted as refusal:
        tell(f"not started: {refusal}")
        return refusal.code
    for warning in planned.warnings:
        tell(f"warning: {warning}")
    start, started = position(planned.project.state), now()
    file = _kept_run_file(planned.project.state, started, run_id)
    file.parent.mkdir(0o700, exist_ok=True)
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # A reader that leaves must not end the run.
    with (
        open(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb", 0) as kept_file,
        open(1, "wb", 0, closefd=False) as stdout,
        _settings(planned) as settings,
    ):
        with suppress(OSError):  # By this lock, `hedgerow runs` tells at work from killed.
            fcntl.flock(kept_file, fcntl.LOCK_EX)
        kept, out = Outlet(kept_file), Outlet(stdout)
        about = {"v": 1, "agent": planned.agent, "started": started, "id": run_id}
        prompt = first_lines(command.flags.value(""))
        kept.write(json_line({"type": "hedgerow_run", **about, "prompt": prompt}))
        try:
            client = _start([*command.program, *command.arguments(settings)], planned, environ)
        except OSError as error:
            file.unlink()
            tell(f"not started: {command.program[0]}: {error.strerror}.")
            return COULD_NOT_START
        stream = _relay(client, kept, Output(command.flags, out))
        outcome = outcome_of(planned.project, run_id, start, stream, client.wait())
        code = outcome.exit(max_refusals)[0]
        kept.write(json_line(_ending(outcome, code, stream, planned.project.environ)))
    for what, outlet in ((file, kept), ("standard output", out)):
        if outlet.problem and not isinstance(outlet.problem, BrokenPipeError):
            outcome.warnings.append(f"{what} is incomplete: {outlet.problem.strerror}.")
    for warning in outcome.warnings:
        tell(f"warning: {warning}")
    tell(outcome.line(max_refusals))
    return code


def _ending(
    outcome: RunOutcome, code: int, stream: Stream, environ: Mapping[str, str]
) -> dict[str, object]:
    """Return a kept run's last line. It holds what the transcript says, which will not last."""
    total = dollars(stream.results[-1].get("total_cost_usd")) if stream.results else None
    prompts = (transcript_of(start, None, environ).prompt() for start in outcome.starts[:1])
    return {
        "type": "hedgerow_end",
        "verdict": outcome.verdict,
        "changed": outcome.changed,
        "exit": code,
        "why": outcome.why,
        "ended": now(),
        "sessions": [start["session"] for start in outcome.starts],
        "prompt": first_lines(next(prompts, None)),
        "cost_usd": cost_of([(start, None) for start in outcome.starts], total, environ),
        "refusals": outcome.refusals.total(),
        "sends": len(outcome.sent),
        "files": outcome.files and outcome.files._asdict(),
        "discarded": outcome.discarded,
    }


def _kept_run_file(state: str, started: str, run_id: str) -> Path:
    stamp = re.sub("[-:]", "", started[:19])
    return Path(state, "runs", f"{stamp}Z-{run_id}.jsonl")


def _relay(client: "subprocess.Popen[bytes]", kept: Outlet, output: Output) -> Stream:
    """Keep and print the client's output until it ends, and return what it said of the run."""
    stream = Stream()
    for line in lines_of(output_of(client)):
        if message := message_on(line):
            kept.write(line)
            stream.take(message)
        output.take(line, message)
    output.finish(stream.results, stream.denials)
    return stream


def _fill_standard_descriptors() -> None:
    """Reopen any that a daemon closed, or the next file opened would get its output."""
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)


@contextmanager
def _settings(planned: RunPlan) -> Generator[str]:
    """Yield the value for --settings: the JSON itself, or a private file that holds it."""
    text = json.dumps(planned.settings)
    if not planned.settings_in_file:
        yield text
        return
    file = Path(planned.project.state, f"settings-{planned.project.environ[RUN_VARIABLE]}.json")
    try:
        write_whole(file, text, 0o600)
        yield str(file)
    finally:
        file.unlink(missing_ok=True)


def _start(
    argv: list[str], planned: RunPlan, environ: Mapping[str, str]
) -> "subprocess.Popen[bytes]":
    """Start the client. It shares our stdin, stderr and process group, and gets our signals."""
    env = {**environ, RUN_VARIABLE: planned.project.environ[RUN_VARIABLE]}
    if planned.agent:
        env["HEDGEROW_AGENT"] = planned.agent
    if planned.max_blocks >= _CLIENTS_CAP:  # It would otherwise overrule the gate's later blocks.
        env.setdefault(_CAP_VARIABLE, str(planned.max_blocks + 1))
    client: subprocess.Popen[bytes] | None = None
    early: list[int] = []

    def forward(number: int, _frame: object) -> None:
        if client is None:
            early.append(number)
        else:
            client.send_signal(number)

    for number in (signal.Signals[name] for name in _FORWARDED):
        under_nohup = number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN
        if not under_nohup:
            signal.signal(number, forward)
    # Descriptors stay open, for a token or a file that is handed over on one.
    client = subprocess.Popen(argv, stdout=subprocess.PIPE, env=env, close_fds=False)
    for number in early:
        client.send_signal(number)
    return client
