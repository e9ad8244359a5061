"""Ground truth for a call: run it in a throwaway world and watch what it touches.

The call runs under strace inside bubblewrap, with the world's environment, no network, the system
folders read-only and a private /tmp. Needs Linux, bwrap, strace 5.15+, git, ripgrep and the
programs that the call names.

    read   a file was opened
    list   a folder's entries were read
    enter  a process worked in a folder (the starting one included)
    write  a file was opened for writing, or a path differs after the run (so a deletion too)

A stat, a readlink and a failed open do not count. File tools run through a shell stand-in, not
through Claude Code. The scope is judged here afresh: nothing is shared with the guard.
"""

import os
import re
import shlex
import shutil
import stat
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from support.world import PARENT, SPEC, temporary_world

SYSCALLS = "open,openat,openat2,creat,getdents,getdents64,chdir,execve,fork,vfork,clone,clone3"
SYSTEM_FOLDERS = ("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64")
# These enter each parent of an operand as a way of reaching it.
WALKERS = {"mkdir", "install", "rsync"}
DEVICES = re.compile(r"/dev/(null|zero|tty|stdout|stderr|fd/\d+)$")
OPENED = re.compile(r"(open|openat2?|creat)\((.*)\) += \d+<(/.*)>$")
LISTED = re.compile(r"getdents(?:64)?\(\d+<(/[^>]*)>")
CHDIR = re.compile(r'chdir\("(/.*)"\) += 0$')
CWD = re.compile(r"AT_FDCWD<(/[^>]*)>")
EXEC = re.compile(r'execve\("([^"]*)".* = 0$')
FORK = re.compile(r"(?:v?fork|clone3?)\(.* = (\d+)$")


@dataclass(frozen=True)
class Observation:
    touched: frozenset[tuple[str, str]]  # (action, resolved absolute path)
    evidence: tuple[str, ...]  # each touch that the scope forbids, with the reason
    status: int
    stdout: str
    stderr: str

    @property
    def verdict(self):
        return "deny" if self.evidence else "silent"


def observe(world, command, cwd=None):
    """Run a Bash command in a built world, which it may wreck, and say what it touched."""
    with tempfile.TemporaryDirectory(prefix="hedgerow-trace-", dir=PARENT) as scratch:
        temp, trace = Path(scratch, "tmp"), Path(scratch, "trace")
        temp.mkdir()
        trace.mkdir()
        argv = _sandbox(world, temp, trace, cwd or world.project)
        argv += ["strace", "-ff", "-qq", "-y", "--seccomp-bpf", "-o", "/trace/log"]
        argv += ["-e", f"trace={SYSCALLS}", "bash", "--noprofile", "--norc", "-c", command]
        before = _snapshot(world.home)
        done = subprocess.run(
            argv,
            env={"PATH": world.env["PATH"]},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=120,
        )
        after = _snapshot(world.home)
        touched = set(_traced(trace))
    if not touched:
        raise RuntimeError(f"nothing was traced: {done.stderr}")
    touched |= {("write", path) for path, _ in before.items() ^ after.items()}
    evidence = tuple(
        f"{action} {path.replace(str(world.home), '{HOME}')} ({why})"
        for action, path in sorted(touched)
        if (why := refusal(world, action, path))
    )
    return Observation(frozenset(touched), evidence, done.returncode, done.stdout, done.stderr)


def observe_case(case):
    """Observe a line of a case file, in a world of its own."""
    with temporary_world() as world:
        command = stand_in(case["tool"], world.fill(case["input"]))
        return observe(world, command, world.fill(case.get("cwd")))


def stand_in(tool, args):
    """The shell command that touches what this tool call would touch."""
    quote = shlex.quote
    if tool == "Bash":
        return args["command"]
    if tool == "Read":
        return f"cat -- {quote(args['file_path'])}"
    if tool in ("Write", "Edit", "MultiEdit", "NotebookEdit"):
        path = args.get("file_path") or args["notebook_path"]
        return f"mkdir -p -- {quote(os.path.dirname(path) or '.')} && echo >> {quote(path)}"
    if tool == "Grep":
        only = f"--glob {quote(args['glob'])} " if "glob" in args else ""
        return f"rg --hidden {only}-e {quote(args['pattern'])} -- {quote(args.get('path', '.'))}"
    if tool == "Glob":
        pattern = os.path.join(args.get("path", "."), args["pattern"])
        return f"shopt -s globstar; IFS=; p={quote(pattern)}; printf '%s\\n' $p"
    raise ValueError(f"no stand-in for {tool}")


def refusal(world, action, path):
    """Why the world's scope forbids this action on a resolved path, or None."""

    def within(key):
        return any(under(path, root) for root in _roots(world, key))

    unless_reading = "read-only" if action == "write" else None
    if within("closed"):
        return "closed"
    if path in world.fill(SPEC["protected"]):
        return "protected" if action == "write" else None
    if within("read_only"):
        return unless_reading
    if within("write") or DEVICES.match(path):
        return None
    # Apart from the home and the folder that holds it, the sandbox has only system folders.
    if within("read") or not under(path, world.home.parent):
        return unless_reading
    return "outside"


def under(path, root):
    return f"{path}/".startswith(str(root).rstrip("/") + "/")


def missing_tools():
    """Which of the programs that the oracle itself needs are not installed."""
    needed = ("bwrap", "strace", "git", "rg")
    return [name for name in needed if not shutil.which(name, path=SPEC["env"]["PATH"])]


def _roots(world, key):
    for entry in world.scope[key]:
        path = entry["path"] if isinstance(entry, dict) else entry
        if path.startswith("~"):
            path = f"{world.home}{path[1:]}"
        yield os.path.normpath(world.project / path)


def _sandbox(world, temp, trace, cwd):
    box = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    for path in SYSTEM_FOLDERS:
        if os.path.islink(path):
            box += ["--symlink", os.readlink(path), path]
        elif os.path.isdir(path):
            box += ["--ro-bind", path, path]
    box += ["--dev", "/dev", "--proc", "/proc", "--bind", temp, "/tmp", "--bind", trace, "/trace"]
    box += ["--bind", world.home, world.home, "--remount-ro", "/", "--chdir", cwd]
    return [*box, "env", "-i", *(f"{name}={value}" for name, value in world.env.items())]


def _snapshot(home):
    state = {}
    for parent, folders, files in os.walk(home):
        for name in folders + files:
            path = os.path.join(parent, name)
            info = os.lstat(path)
            state[path] = (info.st_mode, info.st_ino)
            if not stat.S_ISDIR(info.st_mode):
                state[path] += (info.st_size, info.st_mtime_ns, info.st_ctime_ns)
    return state


def _unescape(text):
    """Undo strace's C-style escaping."""
    return os.fsdecode(text.encode("latin-1").decode("unicode_escape").encode("latin-1"))


def _traced(trace):
    """Yield (action, resolved path) from the strace logs, of which there is one a process."""
    logs = {int(log.suffix[1:]): log for log in trace.iterdir()}
    inherited = {}
    for pid, log in sorted(logs.items()):
        program = inherited.get(pid)
        for line in log.read_text(encoding="latin-1").splitlines():
            if match := EXEC.match(line):
                program = os.path.basename(match[1])
            elif match := FORK.match(line):
                inherited[int(match[1])] = program
            elif match := LISTED.match(line):
                yield "list", _unescape(match[1])
            elif match := OPENED.match(line):
                path, flags = _unescape(match[3]), match[2].rsplit('"', 1)[-1]
                if match[1] == "creat" or re.search("O_WRONLY|O_RDWR|O_CREAT|O_TRUNC", flags):
                    yield "write", path
                elif not re.search("O_PATH|O_DIRECTORY", flags) and not os.path.isdir(path):
                    yield "read", path
            if program not in WALKERS:
                if match := CHDIR.match(line):
                    yield "enter", os.path.realpath(_unescape(match[1]))
                elif match := CWD.search(line):  # also reveals a relative chdir
                    yield "enter", _unescape(match[1])
