import json
import os
import time

import pytest

from hedgerow.refusals.count import Selection, count
from hedgerow.refusals.render.formats import as_json
from support.outputs import lines, result


class Desk:
    """A person in a project where hedgerow is not installed, with a folder of saved runs."""

    def __init__(self, site):
        self.site, self.folder = site, site.home / "saved"
        self.folder.mkdir()

    def save(self, name, *records):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        whole = records[0] if records and isinstance(records[0], str | bytes) else lines(*records)
        file.write_bytes(whole if isinstance(whole, bytes) else whole.encode())
        return str(file)

    def runs(self, *runs):
        for place, refused in enumerate(runs):
            self.save(f"2026-03-01T02{place:02d}Z.json", result(*refused))

    def allow(self, *rules, **more):
        settings = {"permissions": {"allow": rules, **more}}
        (self.site.project / ".claude/settings.local.json").write_text(json.dumps(settings))

    def without_scope(self):
        (self.site.project / ".claude/scope.json").unlink()

    def report(self, *paths, scope=None, since=None, until=None, agents=(), **options):
        chosen = Selection(paths or [str(self.folder)], scope, since, until, agents)
        return count(chosen, **options)

    def count(self, *paths, **options):
        return json.loads(as_json(self.report(*paths, **options)))

    def totals(self, *paths):
        found = self.count(*paths)
        return found["runs"], found["refusals"]

    def habits(self, **options):
        (agent,) = self.count(**options)["agents"].values()
        return agent["habits"]


@pytest.fixture
def desk(fresh):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_STATE_HOME", "CLAUDE_CONFIG_DIR", "HEDGEROW_MANAGED"):
            patch.delenv(name, raising=False)
        patch.setenv("HOME", str(fresh.home))
        patch.setenv("TZ", "UTC")
        patch.chdir(fresh.project)
        time.tzset()
        fresh.write_scope()
        yield Desk(fresh)
        os.chdir("/")
    time.tzset()
