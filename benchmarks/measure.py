"""How every benchmark measures: each run of ours beside a run of its baseline."""

import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping

# A child starts with its parent's peak, so a small process has to stand between it and us.
_PEAK = (
    "import posix, sys; child = posix.posix_spawnp(sys.argv[1], sys.argv[1:], posix.environ,"
    " file_actions=[(posix.POSIX_SPAWN_OPEN, 1, '/dev/null', posix.O_WRONLY, 0)]);"
    " _, status, usage = posix.wait4(child, 0); print(usage.ru_maxrss); sys.exit(status != 0)"
)


def seconds(work: Callable[[], object]) -> float:
    begun = time.perf_counter()
    work()
    return time.perf_counter() - begun


def child_cpu_seconds(work: Callable[[], object]) -> float:
    """Return the CPU time of the processes that `work` runs. A busy machine changes it little."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    work()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def paired(
    label: str,
    ours: Callable[[], object],
    base: Callable[[], object],
    pairs: int,
    clock: Callable[[Callable[[], object]], float] = seconds,
) -> float:
    """Print and return the median ratio."""
    times = [(clock(ours), clock(base)) for _ in range(pairs)]
    ratio = statistics.median(a / b for a, b in times)
    medians = (statistics.median(column) * 1000 for column in zip(*times, strict=True))
    print("{}: {:.2f}x ({:.3f} ms against {:.3f} ms)".format(label, ratio, *medians))
    return ratio


def peak_megabytes(
    argv: list[str], stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> float:
    """Run a program, which must succeed. The figure is that of its largest process."""
    command = [sys.executable, "-I", "-S", "-c", _PEAK, *argv]
    done = subprocess.run(command, input=stdin, env=env, stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(f"{argv[0]} failed")
    return int(done.stdout) / (1e6 if sys.platform == "darwin" else 1e3)
