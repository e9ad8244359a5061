"""Drive a real, interactive Claude Code in tmux, and read the screen as a person would.

The client and the scripted model of `host.py` run in a network namespace with only loopback.

    with Session(site) as session:
        screen = session.say("Look at it.", {"name": "Read", "input": {...}})
"""

import fcntl
import json
import os
import shlex
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
from http.server import ThreadingHTTPServer
from pathlib import Path

if __name__ == "__main__":
    import host
else:
    from support import host

WAIT_SECONDS = 60


class Session:
    def __init__(self, site, *flags):
        self.site, self.flags = site, flags
        self.folder = Path(tempfile.mkdtemp(prefix="interactive-"))
        self.queue = self.folder / "steps"
        self.turns = 0

    def __enter__(self):
        self.queue.touch()
        config = self.site.home / ".claude"
        config.mkdir(exist_ok=True)
        known = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {str(self.site.project): {"hasTrustDialogAccepted": True}},
        }
        (config / ".claude.json").write_text(json.dumps(known))
        spec = {
            "argv": [*host.client_command(), *self.flags],
            "cwd": str(self.site.project),
            "queue": str(self.queue),
            "env": {
                "PATH": f"{self.site.programs}:{host.SYSTEM_PATH}",
                "LANG": "C.UTF-8",
                "TERM": "xterm-256color",
                "HOME": str(self.site.home),
                "TMPDIR": str(self.folder),
                "CLAUDE_CONFIG_DIR": str(config),
                "ANTHROPIC_API_KEY": "dummy",
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
                "DISABLE_AUTOUPDATER": "1",
            },
        }
        isolate = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
        command = shlex.join([*isolate, sys.executable, __file__, json.dumps(spec)])
        self._tmux("-f", "/dev/null", "new-session", "-d", "-x", "160", "-y", "200", command)
        return self

    def __exit__(self, *_):
        try:
            self.press("Escape")
            self.type("/exit")
            self.wait_until(lambda: self._tmux("has-session").returncode)
        finally:
            self._tmux("kill-server")
            shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def screen(self):
        return self._tmux("capture-pane", "-p", "-J").stdout

    @property
    def results(self):
        """What the model was sent for each call."""
        return json.loads(self.queue.with_suffix(".results").read_text())

    def press(self, *keys):
        for key in keys:
            time.sleep(0.5)  # The client takes keys that come at once for a paste.
            self._tmux("send-keys", key)

    def type(self, line):
        time.sleep(0.3)
        self._tmux("send-keys", "-l", line)
        self.press("Enter")

    def wait_for(self, text):
        self.wait_until(lambda: text in self.screen or self._tmux("has-session").returncode)
        assert self.screen, "the client has ended"
        return self.screen

    def choose(self, option):
        """Pick an option of a dialog, which ignores keys just after it opens or moves."""
        self.wait_for(option)
        for key, is_done in (
            ("Down", lambda: f"❯ {option}" in self.screen),  # noqa: RUF001
            ("Enter", lambda: option not in self.screen),
        ):
            deadline = time.monotonic() + WAIT_SECONDS
            while not is_done():
                assert time.monotonic() < deadline, self.screen.strip()
                self.press(key)
                time.sleep(1.5)

    def play(self, *steps):
        with self.queue.open("a") as queue:
            queue.write("".join(json.dumps(step) + "\n" for step in steps))

    def say(self, line, *steps):
        """Type a line, let the model play the steps, and return what its turn put on the screen."""
        self.turns += 1
        ending = f"End of turn {self.turns}."
        ended = self._turns_ended()
        self.play(*steps, ending)
        self.type(line)
        self.wait_for(ending)
        self.wait_until(
            lambda: self._turns_ended() > ended and "esc to interrupt" not in self.screen
        )
        return self.screen.rpartition(f"End of turn {self.turns - 1}.")[2]

    def _turns_ended(self):
        verdicts = (entry for entry in self.site.entries() if entry["kind"] == "verdict")
        return sum(entry["verdict"] != "blocked" for entry in verdicts)

    def wait_until(self, is_done):
        deadline = time.monotonic() + WAIT_SECONDS
        while not is_done():
            assert time.monotonic() < deadline, self.screen.strip()
            time.sleep(0.2)

    def _tmux(self, *words):
        argv = ["tmux", "-u", "-S", str(self.folder / "tmux"), *words]
        env = {"PATH": host.SYSTEM_PATH, "LANG": "C.UTF-8", "SHELL": "/bin/sh"}
        return subprocess.run(argv, env=env, capture_output=True, encoding="utf-8")


class QueuedModel(host.Model):
    """Plays the steps of a file that grows while the client runs."""

    def __init__(self, queue):
        super().__init__({"": []}, tokens=1)
        self.queue, self.played = queue, 0

    def reply(self, body):
        lines = self.queue.read_text().splitlines()
        self.lanes[""] += map(json.loads, lines[self.played :])
        self.played = len(lines)
        answer = super().reply(body)
        self.queue.with_suffix(".results").write_text(json.dumps(list(self.calls.values())))
        return answer


def _inner(spec):
    """Inside the namespace: raise loopback, serve the mock, and give the client the terminal."""
    with socket.socket() as sock:
        fcntl.ioctl(sock, host.SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", host.IFF_UP))
    server = ThreadingHTTPServer(("127.0.0.1", 0), host.Handler)
    server.model = QueuedModel(Path(spec["queue"]))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    env = {**spec["env"], "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}"}
    return subprocess.call(spec["argv"], cwd=spec["cwd"], env=env)


if __name__ == "__main__":
    sys.exit(_inner(json.loads(sys.argv[1])))
