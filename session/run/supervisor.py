"""Watch a run's limits while it works, and end it when it reaches one."""

import threading
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress

from ...clients.claude.stream_messages import Message
from ...ledger.errors import LedgerError
from ...ledger.read import Follower
from ...policy.presence import RUN_VARIABLE
from .limits import MAX_REPEATS, TIMEOUT, CostCap, ReachedLimit, RunOptions
from .processes import RunProcesses
from .repeats import Repeats

_PAUSE = 0.05


class Supervisor:
    """It has a thread of its own, so that a reader who takes no output cannot hold off a timeout.

    reached       the limit that ended the run
    left_running  the processes that outlived that
    """

    def __init__(
        self, options: RunOptions, budget: CostCap | None, state: str, run_id: str
    ) -> None:
        self.reached: ReachedLimit | None = None
        self.left_running: list[int] = []
        self._options, self._budget = options, budget
        self._repeats = Repeats(options.max_repeats, run_id) if options.max_repeats else None
        # A script's output is not ours to read.
        self._ledger = Follower(state) if self._repeats and options.script else None
        self._processes = RunProcesses(f"{RUN_VARIABLE}={run_id}") if options.has_limit else None
        self._done = threading.Event()

    @contextmanager
    def watching(self, command: int) -> Generator[None]:
        """Watch the process `command` until the block ends, and all that a limit ends has."""
        if self._processes is None:
            yield
            return
        thread = threading.Thread(target=self._watch, args=(self._processes, command))
        thread.start()
        try:
            yield
        finally:
            self._done.set()
            thread.join()

    def take(self, message: Message) -> None:
        """Look at a message of the client's."""
        if self._budget and message.get("subtype") == "error_max_budget_usd":
            self._reach(self._budget.limit)
        elif self._repeats:
            self._note_repeats(self._repeats.take_message(message))

    def _watch(self, processes: RunProcesses, command: int) -> None:
        began, timeout = time.monotonic(), self._options.timeout
        while not self._done.wait(_PAUSE):
            processes.reap(command)
            self._read_ledger()
            if timeout and time.monotonic() - began >= timeout:
                self._reach(ReachedLimit(TIMEOUT, f"it ran for {_length(timeout)}"))
        if self.reached:
            self.left_running = processes.end(command)
            processes.reap(command)

    def _read_ledger(self) -> None:
        if self._ledger and self._repeats:
            with suppress(LedgerError, OSError):  # The outcome tells of a broken ledger.
                for entry in self._ledger.poll():
                    self._note_repeats(self._repeats.take_entry(entry))

    def _note_repeats(self, tool: str | None) -> None:
        if tool:
            why = f"the same {tool} call {self._options.max_repeats} times in a row"
            self._reach(ReachedLimit(MAX_REPEATS, why))

    def _reach(self, limit: ReachedLimit) -> None:
        self.reached = self.reached or limit
        self._done.set()


def _length(seconds: float) -> str:
    minutes, rest = divmod(seconds, 60)
    parts = zip((*divmod(minutes, 60), rest), "hms", strict=True)
    return "".join(f"{size:g}{unit}" for size, unit in parts if size)
