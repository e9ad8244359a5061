"""How a check's command is started: by the shell, or inside @anthropic-ai/sandbox-runtime."""

import json
import shlex
import shutil
import tempfile
from collections.abc import Callable, Generator
from contextlib import contextmanager

from ...common.errors import HedgerowError
from ...policy.fs.paths import within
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
    from ...install.sandbox.export import runtime_settings

    settings = runtime_settings(project, agent)
    runtime = _runtime(project, settings["filesystem"])
    project.make_state()
    with (
        tempfile.NamedTemporaryFile("w", dir=project.state, prefix="sandbox-") as file,
        tempfile.TemporaryDirectory(prefix="hedgerow-", ignore_cleanup_errors=True) as temp,
    ):
        # The runtime points TMPDIR at a folder that need not exist.
        settings["filesystem"]["allowWrite"].append(project.disk.real(temp))
        json.dump(settings, file)
        file.flush()

        def words(command: str) -> list[str]:
            inner = shlex.join(["/usr/bin/env", f"TMPDIR={temp}", "/bin/sh", "-c", command])
            return [runtime, "--settings", file.name, "-c", inner]

        # A runtime that cannot start fails as a check does, and the agent could not fix that.
        probe = run_check(words("echo $((6 * 7))"), project.named, PROBE_SECONDS, project.environ)
        if probe.problem or "42" not in probe.output.split():
            said = probe.output.rpartition("\n")[2][:300] or probe.problem or "it ran nothing"
            raise SandboxError(
                f"stop.sandbox is set, and {runtime} does not work ({said}), so no check can run."
                " On Linux it needs bubblewrap, socat and ripgrep."
            )
        yield words


def _runtime(project: Project, paths: dict[str, list[str]]) -> str:
    """Return the real path of `srt`, provided that the agent cannot replace it."""
    found = shutil.which("srt", path=project.environ.get("PATH"))
    if found is None:
        raise SandboxError(
            "stop.sandbox is set, and `srt` is not on PATH, so no check can run."
            " Run `npm install -g @anthropic-ai/sandbox-runtime`."
        )
    real = project.disk.real(found)
    for place in (project.disk.real(found, follow=False), real):
        allowed = any(within(place, top) for top in paths["allowWrite"])
        denied = any(within(place, top) for top in paths["denyWrite"])
        if allowed and not denied:
            raise SandboxError(
                f"stop.sandbox is set, and the agent may replace {place}, so no check can run."
                ' Install the runtime outside "write", or list its folder in "read_only".'
            )
    return real
