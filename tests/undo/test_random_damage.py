"""Random trees, damaged at random where the guard cannot see, come back exactly."""

import os
import re
import shutil
from itertools import count

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from support.undo import picture

NAMES = st.sampled_from(["a", "b", "-rf", "x y", "new\nline", "é", "\udcff", "*", ":(top)", "a.b"])
PATHS = st.lists(NAMES, min_size=1, max_size=3)
CHANGES = st.one_of(
    st.tuples(st.just("file"), PATHS, st.binary(max_size=20) | st.just(b"a\r\nb\n")),
    st.tuples(st.just("link"), PATHS, st.sampled_from(["a", "..", "../../outside", "nowhere"])),
    st.tuples(st.just("mode"), PATHS, st.sampled_from([0o700, 0o755, 0o775, 0o750])),
    st.tuples(st.sampled_from(["folder", "remove"]), PATHS, st.none()),
)
PLOTS = count()


def change(root, kind, names, value):
    path = root
    for name in names[:-1]:
        path /= name
        if path.is_symlink() or path.is_file():
            path.unlink()
        path.mkdir(exist_ok=True)
    path /= names[-1]
    if kind == "mode":
        if path.exists() and not path.is_symlink():
            path.chmod(value)
        return
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()
    if kind == "file":
        path.write_bytes(value)
    elif kind == "link":
        path.symlink_to(value)
    elif kind == "folder":
        path.mkdir()


@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    tree=st.lists(CHANGES, min_size=4, max_size=14),
    damage=st.lists(CHANGES, min_size=2, max_size=10),
    git=st.sampled_from(["none", "kept", "removed", "nested"]),
)
@example(tree=[("link", ["a"], "a")], damage=[("file", ["a", "b"], b"")], git="none")
def test_any_damage_is_undone_and_so_is_the_undo(make_plot, tree, damage, git):
    plot = make_plot(f"home{next(PLOTS)}", git=git != "none")
    (plot.home / "outside").mkdir()
    for each in tree:
        change(plot.root / "src", *each)
    if git != "none":
        plot.sh("git -C src init -q; git -C src add -A" if git == "nested" else "git add -A")
    before = picture(plot.root)
    plot.start()
    for each in damage:
        change(plot.root / "src", *each)
    plot.sh("rm -rf .git notes.txt" if git == "removed" else "rm notes.txt")
    plot.end()
    after = picture(plot.root)
    code, said = plot.undo()
    assert (code, picture(plot.root)) == (0, before), said
    code, said = plot.undo(re.search(r"hedgerow undo (\w+)", said)[1])
    assert (code, picture(plot.root)) == (0, after), said
    assert picture(plot.home / "outside") == {}
