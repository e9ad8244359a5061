"""Read and evaluate `find`'s expression. A test that we cannot answer may go either way."""

from __future__ import annotations

import os
import time

from .....fs.disk import FILE, FOLDER, LINK
from .....fs.paths import glob_match, is_known, last_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .....fs.disk import Disk
    from ....limits import Budget

    # Given the visit, and whether this point is surely reached: true, false or (None) either.
    Test = Callable[["Visit", bool], bool | None]

_KINDS = {"f": FILE, "d": FOLDER, "l": LINK}
_NO_VALUE = (
    "-depth -follow -xdev -mount -noleaf -daystart -empty -readable -writable -executable -nouser"
    " -nogroup -true -false -prune -quit -print -print0 -ls -delete -ignore_readdir_race"
)
_SETTINGS = (
    "-maxdepth",
    "-mindepth",
    "-depth",
    "-follow",
    "-xdev",
    "-mount",
    "-regextype",
    "-true",
)
_SIZES = {"c": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30, "b": 512}


class Visit:
    __slots__ = ("cwd", "disk", "kind", "path", "pruned", "reached")

    def __init__(self, path: str, kind: str, disk: Disk, cwd: str) -> None:
        self.path, self.kind, self.disk, self.cwd = path, kind, disk, cwd
        self.reached: list[list[str]] = []
        self.pruned = False

    def takes(self, action: list[str]) -> bool:
        return any(each is action for each in self.reached)


class Expression:
    """An action is its words: `["-delete"]`, `["-exec", "rm", "{}", "+"]`."""

    def __init__(self, words: list[str], budget: Budget) -> None:
        self.actions: list[list[str]] = []
        self.outputs: list[str] = []
        self.min_depth, self.max_depth = 0, 4096
        self.prunes = "-prune" in words and not {"-depth", "-delete"} & set(words)
        self._words = words[::-1]
        self._budget = budget
        tests = [self._either()]
        while self._words:  # After a comma, or a stray parenthesis.
            self._words.pop()
            tests.append(self._either())
        if not self.actions and not self.outputs:
            tests[-1] = _all([tests[-1], self._action(["-print"])])
        self._tests = tests

    def visit(self, visit: Visit) -> Visit:
        for test in self._tests:
            test(visit, True)
        return visit

    def _either(self) -> Test:
        self._budget.descend()
        choices = [self._both()]
        while self._words[-1:] in (["-o"], ["-or"]):
            self._words.pop()
            choices.append(self._both())
        self._budget.depth -= 1
        return choices[0] if len(choices) == 1 else _not(_all([_not(each) for each in choices]))

    def _both(self) -> Test:
        tests: list[Test] = []
        negated = False
        while self._words and self._words[-1] not in ("-o", "-or", ")", ","):
            word = self._words.pop()
            if word in ("!", "-not"):
                negated = not negated
            elif word not in ("-a", "-and"):
                test = self._primary(word)
                tests.append(_not(test) if negated else test)
                negated = False
        return _all(tests)

    def _primary(self, word: str) -> Test:
        words = self._words
        if word == "(":
            inner = self._either()
            del words[-1:]
            return inner
        if word in ("-exec", "-execdir", "-ok", "-okdir"):
            action = [word]
            while words and action[-1] != ";" and action[-2:] != ["{}", "+"]:
                action.append(words.pop())
            return self._action(action)
        value = (
            words.pop() if words and word.startswith("-") and word not in _NO_VALUE.split() else ""
        )
        if word in ("-fprint", "-fprint0", "-fls", "-fprintf"):
            self.outputs.append(value)
            del words[len(words) - (word == "-fprintf") :]
            return lambda visit, sure: True
        if word in ("-print", "-print0", "-printf", "-ls", "-delete"):
            return self._action([word])
        if word == "-prune":
            return _prune
        if word.endswith("depth") and value.isdecimal() and len(value) < 5:
            setattr(self, "max_depth" if word == "-maxdepth" else "min_depth", int(value))
        return lambda visit, sure: _answer(word, value, visit)

    def _action(self, action: list[str]) -> Test:
        self.actions.append(action)

        def reach(visit: Visit, sure: bool) -> bool | None:
            visit.reached.append(action)
            return None if action[-1] == ";" else True

        return reach


def _all(tests: list[Test]) -> Test:
    def test(visit: Visit, sure: bool) -> bool | None:
        certain = True
        for each in tests:
            answer = each(visit, sure and certain)
            if answer is False:
                return False
            certain = certain and answer is True
        return certain or None

    return test


def _not(inner: Test) -> Test:
    return lambda visit, sure: None if (answer := inner(visit, sure)) is None else not answer


def _prune(visit: Visit, sure: bool) -> bool:
    visit.pruned = visit.pruned or sure
    return True


def _answer(test: str, value: str, visit: Visit) -> bool | None:
    if not is_known(value):
        return None
    if test in ("-name", "-iname", "-path", "-ipath", "-wholename"):
        text = last_name(visit.path) if test.endswith("name") and len(test) < 7 else visit.path
        return (
            glob_match(value.lower(), text.lower()) if test[1] == "i" else glob_match(value, text)
        )
    if test == "-type":
        return any(_KINDS.get(letter) == visit.kind for letter in value.split(","))
    if test in (*_SETTINGS, "-false"):
        return test != "-false"
    if test not in ("-empty", "-size", "-mtime", "-mmin", "-newer"):
        return None
    place = visit.disk.real(visit.path, visit.cwd, follow=False)
    if test == "-empty" and visit.kind != FILE:
        return visit.kind == FOLDER and not visit.disk.children(place)
    try:
        return (
            None
            if visit.disk.is_changed(place)
            else _by_status(test, value, os.lstat(place), visit)
        )
    except (OSError, ValueError):
        return None


def _by_status(test: str, value: str, status: os.stat_result, visit: Visit) -> bool:
    if test == "-empty":
        return not status.st_size
    if test == "-newer":
        return status.st_mtime > os.stat(visit.disk.real(value, visit.cwd)).st_mtime
    if test == "-size":
        amount = -(-status.st_size // _SIZES.get(value[-1:], 512))
    else:
        amount = int(time.time() - status.st_mtime) // (60 if test == "-mmin" else 86400)
    limit = int(value.lstrip("+-").rstrip("ckMGb"))
    return (
        amount > limit
        if value[0] == "+"
        else amount < limit
        if value[0] == "-"
        else amount == limit
    )
