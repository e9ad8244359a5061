"""Our reading of ignore files, against that of git and of ripgrep."""

import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hedgerow.policy.fs.disk import Disk
from hedgerow.policy.fs.gitignore import IgnoreFiles, RipgrepRules

NAMES = ["a", "ab", "B", "1", ".env", "a.b", "a b", "a ", "#a", "!a", "[a]", "a*", "é", "-", "]"]
FOLDERS = ["", "d/", "d/e/", "d/e/d/", ".h/"]
FILES = [folder + name for folder in FOLDERS for name in NAMES]
PLAIN = ["a", "b", "d", "e", ".env", ".h", "*", "?", "[a-b]", "[!a]", "1"]
ODD = [
    *("\\ ", " ", "\t", "\\#", "#", "\\!", "\\*", "\\[", "\\a", "[", "]", "-", "é", "[^a]", "[]]"),
    *("[[:digit:]]", "[[:upper:]1]", "[[:punct:]]", "[[:no:]]", "[b-a]", "[a-]", "[\\]]", "[!]a]"),
]


def ignore_file(atoms):
    # Releases of git disagree on `a**/b`, so two stars stand only by themselves.
    name = st.lists(st.sampled_from(atoms), min_size=1, max_size=2).map("".join)
    path = st.lists(name | st.just("**"), min_size=1, max_size=3).map("/".join)
    start, end = st.sampled_from(["", "", "!", "/", "!/"]), st.sampled_from(["", "", "/", " "])
    line = st.tuples(start, name | path, end).map("".join)
    return st.lists(line, max_size=5).map("\n".join)


class Tree:
    def __init__(self, base):
        self.home, self.top = base, base / "tree"
        self.env = {"HOME": str(base), "PATH": "/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin"}
        for file in FILES:
            self.write(file, "")
        self.run("git", "init", "-q")

    def write(self, name, text):
        (self.top / name).parent.mkdir(parents=True, exist_ok=True)
        (self.top / name).write_text(text, encoding="utf-8")

    def run(self, *words, stdin=""):
        done = subprocess.run(
            words, cwd=self.top, env=self.env, input=stdin, capture_output=True, encoding="utf-8"
        )
        assert done.returncode in (0, 1), done.stderr
        return set(done.stdout.split("\0")[:-1])

    def ignored_by_git(self):
        return self.run("git", "check-ignore", "-z", "--stdin", stdin="\0".join(FILES))

    def ignored_by_us(self):
        return skipped(IgnoreFiles(Disk(), str(self.top), environ=self.env))


def skipped(rules):
    folders = [folder for folder in FOLDERS[1:] if rules.skips(folder[:-1], True)]
    return {file for file in FILES if file.startswith(tuple(folders)) or rules.skips(file, False)}


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    return Tree(tmp_path_factory.mktemp("ignore").resolve())


PLACES = (".gitignore", "d/.gitignore", ".git/info/exclude", "../.config/git/ignore")


@settings(max_examples=200)
@given(st.tuples(*[ignore_file(PLAIN + ODD)] * len(PLACES)))
def test_we_ignore_what_git_ignores(tree, texts):
    for place, text in zip(PLACES, texts, strict=True):
        tree.write(place, text)
    assert tree.ignored_by_us() == tree.ignored_by_git()


@pytest.mark.skipif(not shutil.which("rg"), reason="needs ripgrep")
@settings(max_examples=60)
@given(st.tuples(*[ignore_file(["a", "d", "e", ".env", ".h", "*", "[a-b]"])] * 5), st.booleans())
def test_we_skip_what_ripgrep_skips(tree, texts, hidden):
    # ripgrep reads the user's own file from the working folder, as git does from the top.
    for place, text in zip((*PLACES, ".ignore"), texts, strict=True):
        tree.write(place, text)
    top = str(tree.top)
    rules = RipgrepRules(
        Disk(), top, top, globs=[], types=[], hidden=hidden, ignore_files=True, environ=tree.env
    )
    listed = tree.run("rg", "--files", "-0", "--hidden" if hidden else "--no-hidden")
    assert skipped(rules) == set(FILES) - listed


@pytest.mark.parametrize(
    "files",
    [
        {".gitignore": "\ufeff.env\r\nab\r\n"},
        {"../.gitconfig": "[core]\n\texcludesFile = ~/mine # a note\n", "../mine": ".env"},
        {"../.gitconfig": "[include]\npath = more", "../more": '[Core] excludesfile="~/m n"'}
        | {"../m n": ".env"},
        {".git/config": "[core]\nexcludesfile = rules", "rules": ".env"},
    ],
)
def test_ignore_files_are_found_where_git_finds_them(tmp_path, files):
    tree = Tree(tmp_path.resolve())
    for name, text in files.items():
        tree.write(name, text)
    assert ".env" in tree.ignored_by_us()
    assert tree.ignored_by_us() == tree.ignored_by_git()


def test_a_worktree_has_the_patterns_of_its_repository(tmp_path):
    tree = Tree(tmp_path.resolve())
    tree.write(".git/info/exclude", ".env")
    tree.run("git", "-c", "user.name=a", "-c", "user.email=a@b", "commit", "--allow-empty", "-mx")
    tree.run("git", "worktree", "add", "../other")
    tree.top = tree.home / "other"
    assert ".env" in tree.ignored_by_us()
    assert tree.ignored_by_us() == tree.ignored_by_git()


def test_patterns_do_not_reach_into_a_repository_within(tmp_path):
    tree = Tree(tmp_path.resolve())
    tree.write(".gitignore", ".env")
    tree.run("git", "init", "d")
    assert tree.ignored_by_us() == {".env", ".h/.env"}
