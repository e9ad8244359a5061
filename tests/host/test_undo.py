"""Work that a real Claude Code destroys comes back, byte for byte."""

import json

import pytest

from support import host
from support.undo import picture

pytestmark = pytest.mark.host

GIT = "git -c user.name=Example -c user.email=dev@example.invalid"
SET_UP = f"""
mkdir -p src; echo committed > src/day.py; echo '*.db' >> .gitignore
echo 'for (const n of ["src", ".git"]) require("fs").rmSync(n, {{recursive: true}})' > wipe.js
git init -q; git add -A; {GIT} commit -qm first
printf 'a day of work\\r\\n\\377' > src/day.py; chmod 775 src/day.py; ln -s day.py src/link
mkdir drafts; echo draft > drafts/new.md; printf 'rows\\0' > local.db
"""


@pytest.mark.parametrize(
    "command",
    [
        "git reset --hard",
        "git checkout -- src/day.py",
        "git clean -fd",
        "rm -rf src",
        "mv drafts/new.md src/day.py",
        "cp drafts/new.md local.db",
        ": > local.db",
        "sed -i s/work/play/ src/day.py",
        "node wipe.js",
    ],
)
def test_a_loss_is_undone(site, command):
    site.accept(closed=[], read_only=[], refuse=[{"pack": "unsaved"}])
    assert site.run("sh", "-ec", SET_UP).returncode == 0
    before = picture(site.project)
    step = {"name": "Bash", "input": {"command": command}}
    seen = host.run(site.project, [step], ["--allowedTools", "Bash"], home=site.home)
    assert picture(site.project) != before, json.dumps(seen["tool_results"])
    assert "diff --git" in site.run("sh", "-c", "hedgerow diff | head -1").stdout
    done = site.run("hedgerow", "undo")
    assert (done.returncode, picture(site.project)) == (0, before), done.stdout + done.stderr
    assert (".git is gone" in done.stdout) == (command == "node wipe.js")
