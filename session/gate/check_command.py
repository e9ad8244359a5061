"""How a check's command is started: by the shell, or inside @anthropic-ai/sandbox-runtime."""

import json
import shlex
import tempfile
from collections.abc import Callable, Generator
from contextlib import contextmanager

from ...common.errors import HedgerowError
from ...policy.presence import is_sandboxed
from ...policy.project import Project
from .checks import run_check

PROBE_SECONDS = 30


class SandboxError(HedgerowError):
    """The scope asks for the sandbox, and it cannot be had. No check runs without it."""


@contextmanager
def launcher(
    project: Project, agent: str | None, sandbox: bool
) -> Generator[Callable[[str], list[str]]]:
    """Yield the function that turns a check's command into the words to run."""
    if not sandbox:
        yield lambda command: ["/bin/sh", "-c", command]
        return
    from ...install.sandbox.export import cache_variables, runtime_settings
    from ...install.sandbox.needs import runtime_problem, runtime_program

    asked = "--sandbox was given" if is_sandboxed(project.environ) else "stop.sandbox is set"
    settings = runtime_settings(project, agent)
    if problem := runtime_problem(project, settings["filesystem"]):
        raise SandboxError(f"{asked}, and {problem.message}, so no check can run. {problem.fix}")
    runtime = project.disk.real(runtime_program(project))
    project.make_state()
    with (
        tempfile.NamedTemporaryFile("w", dir=project.state, prefix="sandbox-") as file,
        tempfile.TemporaryDirectory(prefix="hedgerow-", ignore_cleanup_errors=True) as temp,
    ):
        # The runtime points TMPDIR at a folder that need not exist.
        settings["filesystem"]["allowWrite"].append(project.disk.real(temp))
        json.dump(settings, file)
        file.flush()

        variables = [f"{k}={v}" for k, v in {"TMPDIR": temp, **cache_variables(temp)}.items()]

        def words(command: str) -> list[str]:
            inner = shlex.join(["/usr/bin/env", *variables, "/bin/sh", "-c", command])
            return [runtime, "--settings", file.name, "-c", inner]

        # A runtime that cannot start fails as a check does, and the agent could not fix that.
        probe = run_check(words("echo $((6 * 7))"), project.named, PROBE_SECONDS, project.environ)
        if probe.problem or "42" not in probe.output.split():
            said = probe.output.rpartition("\n")[2][:300] or probe.problem or "it ran nothing"
            raise SandboxError(
                f"{asked}, and {runtime} does not work ({said}), so no check can run."
                " On Linux it needs bubblewrap, socat and ripgrep."
            )
        yield words
