"""A bare home and project, with the commands run in this process and the hooks run for real."""

import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from hedgerow.cli.main import main
from hedgerow.clients.claude.settings import sources
from hedgerow.install import probe, setup
from hedgerow.ledger.read import entries
from hedgerow.policy import project as projects
from hedgerow.policy.project import Project


@dataclass
class Said:
    code: int
    out: str
    err: str


class Place:
    def __init__(self, folder, monkeypatch, capsys):
        self.home, self.root, self.programs = folder / "home", folder / "home/app", folder / "bin"
        self.managed_settings = folder / "claude-code"
        self.settings_file = self.root / ".claude/settings.json"
        self.scope_file = self.root / ".claude/scope.json"
        self.wrapper = self.home / ".hedgerow/hook"
        self._monkeypatch, self._capsys = monkeypatch, capsys
        self.root.mkdir(parents=True)
        self.programs.mkdir()

    @property
    def project(self):
        return Project(str(self.root), os.environ)

    def run(self, *words, cwd=None):
        self._monkeypatch.chdir(cwd or self.root)
        self._monkeypatch.setattr(sys, "argv", ["hedgerow", *words])
        on_closed_pipe = signal.getsignal(signal.SIGPIPE)
        with pytest.raises(SystemExit) as ended:
            main()
        signal.signal(signal.SIGPIPE, on_closed_pipe)
        return Said(int(ended.value.code or 0), *self._capsys.readouterr())

    def do(self, *words, cwd=None):
        said = self.run(*words, cwd=cwd)
        assert said.code == 0, said
        return said.out

    def path(self, name):
        return self.home / name[2:] if str(name).startswith("~/") else self.root / name

    def write(self, name, content=""):
        file = self.path(name)
        file.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        file.write_bytes(text.encode() if isinstance(text, str) else text)
        return file

    def read(self, name):
        return json.loads(self.path(name).read_bytes())

    def change(self, name, **keys):
        self.write(name, self.read(name) | keys)

    def accept(self, **keys):
        self.write(self.scope_file, {"version": 1, "write": ["."], **keys})
        self.do("accept")

    def program(self, name, script):
        self.write(self.programs / name, f"#!/bin/sh\n{script}\n").chmod(0o755)

    def git(self, *words, cwd=None):
        who = ["-c", "user.name=Example", "-c", "user.email=dev@example.invalid"]
        command = ["git", *who, "-c", "maintenance.auto=false", *map(str, words)]
        subprocess.run(command, cwd=cwd or self.root, check=True, capture_output=True)

    def ask(self, tool, name, *, started_in=None, session="s1"):
        """The real hook's answer to a file tool's call."""
        project = self.project
        project.root = str(started_in or self.root)
        return probe.ask(project, session, tool, {"file_path": str(self.path(name))})

    def entries(self):
        return list(entries(self.project.state))

    def everything(self):
        return {at: at.is_file() and at.read_bytes() for at in self.home.rglob("*")}


@pytest.fixture(scope="session")
def _bytecode():
    assert setup.compile_bytecode()


@pytest.fixture
def bare(tmp_path, monkeypatch, capsys, _bytecode):
    """Nothing of this machine's is seen: no `claude` on PATH, and no managed settings."""
    place = Place(tmp_path.resolve(), monkeypatch, capsys)
    (place.programs / "git").symlink_to(shutil.which("git"))
    for name in set(os.environ) - {"LD_LIBRARY_PATH", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(place.home))
    monkeypatch.setenv("PATH", str(place.programs))
    monkeypatch.setattr(sources, "MANAGED_SETTINGS", [str(place.managed_settings)] * 2)
    monkeypatch.setattr(projects, "MANAGED_FOLDER", str(tmp_path.resolve() / "hedgerow"))
    monkeypatch.setattr(setup, "compile_bytecode", lambda: True)  # Done once, above.
    return place


@pytest.fixture
def installed(bare):
    bare.do("install")
    return bare


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).parents[2]
