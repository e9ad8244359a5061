"""Fuzz the Bash parser and interpreter. Not a test: what it finds goes into test_fuzz_finds.py.

    pip install atheris
    PYTHONPATH=tests python tests/shell/fuzz.py -max_total_time=600 -timeout=5 CORPUS_FOLDER

The commands are only judged, never run. Any exception, or a slow answer, is a find.
"""

import json
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["hedgerow.policy"]):
    from hedgerow.policy import decision, messages
    from hedgerow.policy.accepted import Policy
    from hedgerow.policy.project import Project
    from hedgerow.policy.scope.compile import compile_scope
    from hedgerow.policy.tools.call import call_from

    for file in Path(decision.__file__).parent.glob("shell/**/[a-z]*.py"):
        names = file.with_suffix("").parts
        __import__(".".join(["hedgerow", *names[names.index("policy") :]]))

from support.world import temporary_world

with temporary_world() as world:
    project = Project(str(world.project), world.env)
    policy = Policy(project, None, compile_scope(project, json.dumps(world.scope)))

    def judge(data):
        command = data.replace(b"\0", b" ").decode("utf-8", "replace")
        call = call_from("Bash", command, project.root)
        if refusal := decision.decide(policy, call).refusal:
            messages.reason(policy, refusal).encode()

    atheris.Setup(sys.argv, judge)
    atheris.Fuzz()
