"""Find the files in which git keeps a working tree's settings, without starting git."""

from __future__ import annotations

import os

from ...common.text import without_bom
from .disk import read_text
from .paths import expand_home, join, parent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

_MOST_INCLUDES = 3  # Git follows ten levels, but a file that includes itself must stay cheap.


def git_folder(top: str) -> str:
    """The folder that holds a working tree's index. A worktree or a submodule only points to it."""
    pointer = read_text(join(top, ".git"))
    return join(top, pointer[7:].strip() if pointer.startswith("gitdir:") else ".git")


def shared_folder(top: str) -> str:
    """The folder that all the worktrees of a repository share."""
    own = git_folder(top)
    return join(own, read_text(join(own, "commondir")).strip() or ".")


def settings(environ: Mapping[str, str], top: str | None) -> dict[str, str]:
    """The settings in force in the working tree at `top`, by `section.name` in lower case."""
    files = _user_files(environ)
    if "GIT_CONFIG_GLOBAL" in environ:
        files = [environ["GIT_CONFIG_GLOBAL"]]
    files = ["/etc/gitconfig", *files, *([join(shared_folder(top), "config")] if top else [])]
    home = environ.get("HOME", "/")
    return dict(pair for file in files for pair in _read(file, home, _MOST_INCLUDES))


def submodules(top: str) -> list[str]:
    """The folder of each submodule of a working tree."""
    pairs = _read(join(top, ".gitmodules"), "/", 0)
    return [join(top, value) for key, value in pairs if key.endswith(".path")]


def user_ignore_file(environ: Mapping[str, str], top: str | None = None) -> str:
    """The user's own ignore file.

    Given the `top` of a working tree, it is found as git finds it. Otherwise it is found as
    ripgrep does, which reads neither the repository's settings nor included ones.
    """
    home, files = environ.get("HOME", "/"), _user_files(environ)
    if top:
        found = settings(environ, top)
    else:
        found = dict(pair for file in files for pair in _read(file, home, 0))
    file = found.get("core.excludesfile", join(parent(files[0]), "ignore"))
    return join(top or "/", expand_home(file, home))


def _user_files(environ: Mapping[str, str]) -> list[str]:
    home = environ.get("HOME", "/")
    folder = environ.get("XDG_CONFIG_HOME") or join(home, ".config")
    return [join(folder, "git/config"), join(home, ".gitconfig")]


def _read(file: str, home: str, includes: int) -> Iterator[tuple[str, str]]:
    """Yield (`section.name`, value) for each setting, going `includes` deep into other files."""
    section = ""
    text = without_bom(read_text(file)).replace("\r\n", "\n").replace("\\\n", "")
    for line in text.split("\n"):
        line = line.strip()
        if line.startswith("["):
            section, _, line = line[1:].partition("]")
        name, _, written = line.partition("=")
        key, value = f"{section}.{name.strip()}".lower(), _value(written.strip())
        if key == "include.path" and includes:
            included = os.path.normpath(join(parent(file), expand_home(value, home)))
            yield from _read(included, home, includes - 1)
        yield key, value


def _value(written: str) -> str:
    """A value without its quotes, escapes and comment."""
    value: list[str] = []
    quoted, characters = False, iter(written)
    for c in characters:
        if c == "\\":
            escaped = next(characters, "")
            value.append({"n": "\n", "t": "\t"}.get(escaped, escaped))
        elif c == '"':
            quoted = not quoted
        elif c in "#;" and not quoted:
            break
        else:
            value.append(c)
    return "".join(value).rstrip()
