"""However hedgerow is installed, its hook runs. Offline: the libraries are those of this test."""

import shutil
import site as site_module
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from hedgerow.policy.scope.builtin import PACKAGE_FOLDERS

ROOT = Path(__file__).parents[1]
OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]


def run(*argv, cwd):
    done = subprocess.run(list(map(str, argv)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def copy_of_the_source(folder):
    for name in PACKAGE_FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


def new_environment(folder):
    """A path in a .pth file lends the libraries, but not the hedgerow that is installed there."""
    run(sys.executable, "-m", "venv", "--without-pip", folder, cwd=folder.parent)
    libraries = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    lent = [path for path in site_module.getsitepackages() if path in sys.path]
    (libraries / "lent.pth").write_text("\n".join(lent))
    return folder / "bin"


@pytest.mark.parametrize("way", ["wheel", "git", "editable"])
def test_the_installed_hook_runs(fresh, way):
    source = copy_of_the_source(fresh.home / "source")
    fresh.programs = new_environment(fresh.home / "venv")
    pip = [fresh.programs / "python", "-m", "pip", "--disable-pip-version-check"]
    if way == "wheel":
        run(*pip, "wheel", *OFFLINE, "--wheel-dir", fresh.home, source, cwd=fresh.home)
        what = list(fresh.home.glob("*.whl"))
    elif way == "git":
        commit = "git init -q && git add -A && git -c user.name=x -c user.email=x@x commit -qm x"
        assert fresh.run("sh", "-c", commit, cwd=source).returncode == 0
        what = [f"git+file://{source}"]
    else:
        what = ["--editable", source]
    run(*pip, "install", *OFFLINE, "--ignore-installed", "--no-compile", *what, cwd=fresh.home)
    if way != "editable":
        shutil.rmtree(source)

    fresh.install()
    assert f"boot={fresh.home}/" in fresh.wrapper.read_text()
    assert list(fresh.home.rglob("policy/shell/syntax/__pycache__/parser.*.pyc"))
    assert fresh.bash("cat README.md").silent
    assert "Fetch the live page" in fresh.bash("ls live/").reason
    assert fresh.run("ledger", "verify").returncode == 0
