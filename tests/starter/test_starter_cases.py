"""Everyday calls under the scope that `install` writes."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from hedgerow.install.starter import starter_scope
from hedgerow.policy.project import Project
from support.predict import predict
from support.world import temporary_world

HERE = Path(__file__).parent
LABELLED = [json.loads(line) for line in (HERE / "labelled.jsonl").read_text().splitlines()]
PROJECT = """
mkdir -p api web certs deploy tests/linked node_modules/x tools/.env/bin ~/.ssh ~/.kube ~/.aws
mkdir -p ~/.gnupg ~/.config/git ~/.agents/skills/x ~/.claude/skills
touch tests/.env.test tests/fixture.key web/.env.sample .env.local.template .dev.vars.example
ln -s ../../.env tests/linked/.env
git add -f tests web; git commit -qm fixtures
touch .env.staging .envrc .dev.vars api/.env deploy/id_ed25519 node_modules/x/.env.test
touch certs/server.key certs/privkey.pem certs/cert.pem node_modules/x/test.key
touch tools/.env/bin/activate tools/.env/bin/pytest tools/.env/pyvenv.cfg
cd ~; touch .ssh/deploy .ssh/config .kube/config .aws/credentials .netrc .npmrc .gnupg/key
touch .gitconfig .config/git/ignore .config/git/credentials .agents/skills/x/SKILL.md
ln -s ~/.agents/skills/x .claude/skills/x
"""
DENIED = ["Edit(package-lock.json)", "Read(.venv/**)", "Read(.env.*)", "Read(./secrets/**)"]
WITH_RULES = f"""
mkdir -p .venv/bin secrets; touch .venv/bin/pytest .venv/bin/activate .venv/pyvenv.cfg
ln -s /usr/bin/python3 .venv/bin/python; touch package-lock.json secrets/db.env .env.test
git add -f .env.test; git commit -qm fixture
echo '{json.dumps({"permissions": {"deny": DENIED}})}' > .claude/settings.json
"""


def commands(name):
    lines = (HERE / name).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


@contextmanager
def started(setup):
    with temporary_world() as world:
        subprocess.run(["sh", "-ec", setup], cwd=world.project, env=world.env, check=True)
        world.scope = json.loads(starter_scope(Project(str(world.project), world.env))[0])
        yield world


@pytest.fixture(scope="module")
def project():
    with started(PROJECT) as world:
        yield world


@pytest.fixture(scope="module")
def with_rules():
    with started(WITH_RULES) as world:
        yield world


@pytest.mark.parametrize("case", LABELLED, ids=lambda case: case["id"])
def test_the_answer_is_the_label(case):
    with started(case["setup"]) as world:
        found = predict(world, case["input"], tool=case["tool"])
    assert found.denied == (case["expect"] == "deny"), (case["why"], found.reason)


@pytest.mark.parametrize("command", commands("passed.txt"))
def test_it_passes(project, command):
    assert predict(project, command).reason == ""


@pytest.mark.parametrize("command", commands("refused.txt"))
def test_it_is_refused_for_a_path(project, command):
    rule = predict(project, command).rule or ""
    assert rule.startswith(("closed[", "read[", "outside"))


def test_a_refused_worktree_is_told_where_to_go(project):
    assert "git worktree add .claude/worktrees/" in predict(project, "git worktree add ../x").reason


@pytest.mark.parametrize(
    "command, denied",
    [
        (".venv/bin/pytest -q", False),
        (".venv/bin/python -m pytest", False),
        ("python3 .venv/bin/pytest", False),
        ("source .venv/bin/activate && pytest", False),
        ("PATH=.venv/bin:$PATH pytest", False),
        ("uv pip install --python .venv/bin/python ruff", False),
        ("cat .env.example", False),
        ("npm install && git add package-lock.json", False),
        ("docker run --env-file secrets/db.env app", False),
        ("cat .venv/bin/pytest", True),
        ("source .venv/bin/activate; cat < .venv/bin/activate", True),
        ("source secrets/db.env", True),
        ("python3 secrets/db.env", True),
        ("cat .env.test", True),
        ("git diff .env.test", True),
        ("echo > package-lock.json", True),
    ],
)
def test_rules_that_are_taken_in_stop_reading_and_editing_but_not_programs(
    with_rules, command, denied
):
    found = predict(with_rules, command)
    assert found.denied == denied, found.reason
