import pytest

from hedgerow.policy.scope import builtin
from support.undo import Plot


@pytest.fixture
def make_plot(tmp_path, monkeypatch):
    monkeypatch.setattr(builtin, "PACKAGE_FOLDERS", ())  # Hashing it for each test would be slow.
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return lambda name="home", **options: Plot(tmp_path.resolve() / name, **options)


@pytest.fixture
def plot(make_plot):
    return make_plot()
