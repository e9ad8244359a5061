"""The files that Claude Code takes a simple command to name, and the command inside a wrapper."""

import re
from collections.abc import Iterator, Mapping

from . import tables
from .bash_syntax import Argument, Part

_LOCALE = re.compile(r"(C|POSIX|[a-z]{2,3}(_[A-Z]{2})?)(\.(UTF-8|utf8))?")
_SETTING = re.compile(r"\w+=")
_GIVES_SCRIPT = re.compile(r"(-e|-f|--regexp|--file)(=|$)")
_TAKE_TWO = ("--arg", "--argjson")


def core(part: Part) -> list[Argument]:
    """The words that an allow rule is matched against: no harmless setting, no wrapper."""
    if all(map(_is_harmless, part.settings)):
        return [*layers(part.words, tables.WRAPPERS)][-1]
    return part.settings + part.words


def layers(
    words: list[Argument], wrappers: Mapping[str, tuple[str, int]]
) -> Iterator[list[Argument]]:
    """The command, then each that it wraps."""
    yield words
    for _ in range(20):  # No one nests deeper, and each layer is a copy.
        if not words or words[0].value not in wrappers:
            return
        name, at = words[0].value, 1
        valued, skipped = wrappers[name]
        while at < len(words) and _is_option(name, words[at].value):
            at += 1 + (words[at].value in valued.split())
        only_looks_up = name == "command" and at > 1
        words = words[at + skipped :]
        if not words or only_looks_up:
            return
        yield words


def named_files(words: list[Argument]) -> tuple[list[Argument], list[Argument]]:
    """What a command reads, and what it changes."""
    name, *rest = [word.value for word in words] or [""]
    arguments = words[1:]
    if name == "git" and next((word for word in rest if word[:1] != "-"), "") == "diff":
        return _operands(arguments, "-G -S")[1:], []
    if name in tables.WRITERS:
        files = [word for word in _operands(arguments, "-m") if word.value != "/dev/null"]
        return (files[:-1], files[-1:]) if name == "cp" else ([], files)
    if name in tables.SCRIPTED:
        files = _operands(arguments, f"{tables.SCRIPTED[name]} -e --regexp" * (name != "jq"))
        by_option = name != "jq" and any(map(_GIVES_SCRIPT.match, rest))
        files = files if by_option else files[1:]
        in_place = name == "sed" and any(re.match(r"-[a-zA-Z]*i|--in-place", w) for w in rest)
        return ([], files) if in_place else (files or _here(name in ("grep", "rg"), rest), [])
    if name == "find":
        end = next((n for n, word in enumerate(rest) if re.match(r"-\w\w|[(!]", word)), len(rest))
        newer = [arguments[n + 1] for n, word in enumerate(rest[:-1]) if word.startswith("-newer")]
        return (_operands(arguments[:end], "") or _here(True)) + newer, []
    if name in tables.READERS:
        return _operands(arguments, tables.READERS[name]) or _here(name == "ls"), []
    return [], []


def _here(applies: bool, arguments: list[str] | None = None) -> list[Argument]:
    """The current folder. A search opens it only if it is recursive."""
    recursive = arguments is None or any(re.match(r"-[a-zA-Z]*[rR]", word) for word in arguments)
    return [Argument(".", ".")] if applies and recursive else []


def _operands(arguments: list[Argument], valued: str) -> list[Argument]:
    found: list[Argument] = []
    waiting = iter(arguments)
    for word in waiting:
        if word.value == "--":
            found += waiting
        elif not word.value.startswith("-"):
            found.append(word)
        elif word.value.startswith("--file="):
            found.append(Argument(word.value.partition("=")[2], word.typed))
        for _ in range(2 if word.value in _TAKE_TWO else word.value in valued.split()):
            next(waiting, None)
    return found


def _is_option(wrapper: str, word: str) -> bool:
    return word.startswith("-") or (wrapper in ("env", "sudo") and bool(_SETTING.match(word)))


def _is_harmless(setting: Argument) -> bool:
    name, _, value = setting.value.partition("=")
    is_locale = name in tables.LOCALE_SETTINGS and _LOCALE.fullmatch(value)
    return bool(is_locale) or name in tables.HARMLESS_SETTINGS
