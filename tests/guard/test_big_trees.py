"""No size of tree hides a closed or read-only file, and no remembered listing hides a new one."""

import os
import time

import pytest

from hedgerow.policy.fs.listings import FILE_NAME
from support.predict import predict
from support.world import temporary_world

SCOPE = {"closed": ["**/.env", "**/*.pem"], "read_only": ["big/z/kept"]}
REFUSED = [
    "find big -type f | xargs grep -H KEY",
    "find big -type f -exec cat {} \\;",
    "find big -name '*.js' -delete",
    "find big -name '*.js' | while read f; do rm $f; done",
    "find big -type d -name mod -exec grep -r KEY {} +",
    "grep -rn KEY big/*",
    "tar czf /tmp/a.tgz big",
    "cat big/*/*",
    "rm big/*/*/*.js big/*/*.js",
    "for f in big/*/*; do cat $f; done",
    "shopt -s globstar; cat big/**/*",
    "rg --files -uu big | xargs cat",
    "fd -HI . big -x cat",
]
PASSED = [
    "find big -name '*.js' | xargs grep KEY",
    "find big -name '*.js' -not -path '*/kept/*' -delete",
    "find big -name '*.js' | grep -v kept | xargs rm",
    "find big -name '*.pyc' -delete",
    "grep -rn KEY big --include='*.js'",
    "cat big/*/*.js",
]


def grow(top, folders, files):
    for folder in range(folders):
        (top / f"p{folder}").mkdir(parents=True)
        for file in range(files):
            (top / f"p{folder}/{file}.js").touch()


@pytest.fixture(scope="module")
def big():
    with temporary_world() as world:
        top = world.project / "big"
        grow(top, 60, 100)
        for name in ("z/src/mod/.env", "z/zz.pem", "z/kept/a.js"):
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).touch()
        yield world


@pytest.mark.parametrize("command", REFUSED)
def test_a_restricted_file_behind_many_others_is_found(big, command):
    assert predict(big, command, **SCOPE).rule in ("closed[0]", "closed[1]", "read_only[0]")


@pytest.mark.parametrize("command", PASSED)
def test_harmless_work_on_many_files_passes(big, command):
    assert predict(big, command, **SCOPE).reason == ""


def test_remembered_listings_hide_no_new_file_and_may_be_damaged(site):
    site.accept(closed=["**/.env"])
    grow(site.project / "big", 30, 100)
    time.sleep(0.15)
    cache, folder = site.state / FILE_NAME, site.project / "big/p7"
    assert site.run("hedgerow", "check", "grep -r KEY big").returncode == 0
    assert not cache.exists()
    assert site.bash("grep -r KEY big").silent
    kept = cache.read_bytes()
    for damaged in (b"", kept[: len(kept) // 2], kept.replace(b"p7", b"p8")):
        cache.write_bytes(damaged)
        assert site.bash("grep -r KEY big").silent
    for number in range(30):
        folder = site.project / f"big/p{number}"
        before = folder.stat()
        (folder / ".env").touch()
        os.utime(folder, ns=(before.st_atime_ns, before.st_mtime_ns))
    reason = site.bash("grep -r KEY big/").reason
    assert ".env" in reason
    for number in range(30):
        if number != 7:
            (site.project / f"big/p{number}/.env").unlink()
    assert site.bash("grep -r KEY big").denied
