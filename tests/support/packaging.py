"""Install hedgerow in a new environment, offline: the libraries are those of the tests."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from hedgerow.policy.scope.builtin import PACKAGE_FOLDERS

ROOT = Path(__file__).parents[2]
OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]


def run(*argv, cwd):
    done = subprocess.run(list(map(str, argv)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def copy_of_the_source(folder):
    for name in PACKAGE_FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


def new_environment(folder):
    """Make an environment with links to the tests' libraries, but not to their hedgerow."""
    run(sys.executable, "-m", "venv", "--without-pip", folder, cwd=folder.parent)
    libraries = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "hedgerow" not in entry.name and entry.name != "__pycache__":
            (libraries / entry.name).symlink_to(entry)
    return folder / "bin"


def pip(programs, command, *arguments):
    argv = [programs / "python", "-m", "pip", "--disable-pip-version-check", command]
    run(*argv, *OFFLINE, *arguments, cwd=programs.parent)
