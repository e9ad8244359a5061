"""How a check's command is started: by the shell, or inside @anthropic-ai/sandbox-runtime."""

from collections.abc import Callable, Generator
from contextlib import contextmanager

from ..policy.project import Project


class SandboxError(Exception):
    """The scope asks for the sandbox, and it cannot be had. No check runs without it."""


@contextmanager
def launcher(
    project: Project, agent: str | None, sandbox: bool
) -> Generator[Callable[[str], list[str]]]:
    if sandbox:
        raise SandboxError("stop.sandbox is not available")
    yield lambda command: ["/bin/sh", "-c", command]
