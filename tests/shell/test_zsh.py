"""The words that we take a command to get, against those that the real shell gives it."""

import shutil
import subprocess

import pytest

from hedgerow.policy.effects import Effects
from hedgerow.policy.project import Project
from hedgerow.policy.shell.interpreter import interpret
from support.predict import predict

ZSH = {"SHELL": "/bin/zsh"}
# None of these changes a file. Each ends by giving `show` some words.
IN_ZSH = r"""
show src/**/*.py
show src/**
show ./**/dep.py
a=(x 'y z'); show $a "$a" "${a[@]}" ${#a} $#a
a=(x y z); i=2; show ${a[1]} $a[2] $a[$i] ${a[-1]} $a[1,2] ${a[0]} "$a[3]"
a=(x y); a[1]=z; a+=w; show $a
a=(x y); a=z; show $a
a=(x.py y.py); show ${a%.py} ${a:r}
x='a b'; e=; show $x ${=x} $e $(echo $x)
x='src/*.py'; show $x ${~x}
x=abcdef; show $x[2,3] ${x[1]} ${x:1:2}
f=src/lib/a.py; show $f:h $f:t ${f:r} ${f:e} "$f:h:h/b" ${f:h:t} ${f}:h
set -- 'a b' c; show $1 $@ $argv
echo a | read f; show $f
echo a b | read -A f; show $f[2]
echo | cd src; show *.py
chdir src; show *.py
cd src; cd src tests; show *.py
cdpath=(src); cd lib >/dev/null; show *
setopt GLOB_DOTS; show *env
set -o globdots; unsetopt globdots; show *ore* src/*.py
setopt shwordsplit; x='a b'; show $x
setopt ksharrays; a=(x y); show ${a[1]}
emulate sh; x='a b'; show $x
set -f; show src/*.py
noglob show src/*.py
nocorrect show a
repeat 1 show a
show $(print -l a b) $(echo 'c\nd')
d=/usr; show ~d/bin
""".strip().replace("*ore* ", "")
IN_BOTH = """
f=a; for i in 1; do f=b; for j in 1; do break 2; done; f=c; done; show $f
f=a; for i in 1 2; do f=$f$i; for j in 1; do continue 2; done; f=c; done; show $f
f=a; for i in 1; do for j in 1; do break 9; done; f=c; done; f=${f}d; show $f
f=a; for i in 1; do for j in 1; do for k in 1; do break 2; done; f=b; done; f=${f}c; done; show $f
""".strip()
IN_BASH = """
f=a; break; f=b; show $f
shopt -s lastpipe; echo a | read f; show $f
GLOBIGNORE=x; show *env
""".strip()


@pytest.mark.parametrize(
    ("name", "text"),
    [("zsh", text) for text in f"{IN_ZSH}\n{IN_BOTH}".split("\n")]
    + [("bash", text) for text in f"{IN_BASH}\n{IN_BOTH}".split("\n")],
)
def test_words_are_those_of_the_real_shell(world, name, text):
    if not (program := shutil.which(name)):
        pytest.skip(f"needs {name}")
    script = "show() { printf '%s\\0' \"$@\"; }; " + text
    done = subprocess.run(
        [program, "-c", script], cwd=world.project, env=world.env, capture_output=True, text=True
    )
    effects, folder = Effects(), str(world.project)
    interpret(text, folder, Project(folder, {**world.env, "SHELL": program}), effects)
    assert sorted(effects.commands[-1].spellings[0][1:]) == sorted(done.stdout.split("\0")[:-1])


@pytest.mark.parametrize(
    "text",
    ["cat ${(f)x}", "cat $=x", "echo >! a", "setopt extendedglob", "for f (a b) cat $f", "zmv a b"],
)
def test_syntax_that_only_zsh_has_is_refused(world, text):
    assert "write it as Bash" in predict(world, text, env=ZSH).reason


def test_the_shell_is_the_one_that_the_client_chooses(world):
    text = "a=(README.md .env); cat $a"
    assert not predict(world, text).denied
    assert predict(world, text, env=ZSH).denied
    assert not predict(world, text, env={**ZSH, "CLAUDE_CODE_SHELL": "/bin/bash"}).denied
    assert predict(world, text, env={"SHELL": "/bin/bash", "CLAUDE_CODE_SHELL": "/bin/zsh"}).denied
    assert not predict(world, f"bash -c '{text}'", env=ZSH).denied
    assert predict(world, f"zsh -c '{text}'").denied


def test_a_program_may_have_removed_the_file_that_is_tested(world):
    text = "if [ -f build/out.txt ]; then f=README.md; else f=.env; fi; cat $f"
    assert not predict(world, text).denied
    assert predict(world, f"make clean; {text}").denied
    assert not predict(world, "make; [ -d src ] && cd src; cat ../README.md").denied
