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


def user_ignore_file(environ: Mapping[str, str], top: str | None = None) -> str:
    """The user's own ignore file.

    Given the `top` of a working tree, it is found as git finds it. Otherwise it is found as
    ripgrep does, which reads neither the repository's settings nor included ones.
    """
    home = environ.get("HOME", "/")
    folder = join(environ.get("XDG_CONFIG_HOME") or join(home, ".config"), "git")
    files = [join(folder, "config"), join(home, ".gitconfig")]
    if top:
        files = [environ["GIT_CONFIG_GLOBAL"]] if "GIT_CONFIG_GLOBAL" in environ else files
        files = ["/etc/gitconfig", *files, join(shared_folder(top), "config")]
    found = join(folder, "ignore")
    for file in files:
        for key, value in _settings(file, home, _MOST_INCLUDES if top else 0):
            if key == "core.excludesfile":
                found = expand_home(value, home)
    return join(top or "/", found)


def _settings(file: str, home: str, includes: int) -> Iterator[tuple[str, str]]:
    """Yield (`section.name`, value) for each setting that is written on one line."""
    section = ""
    for line in without_bom(read_text(file)).splitlines():
        line = line.strip()
        if line.startswith("["):
            section, _, line = line[1:].partition("]")
        name, _, value = (part.strip() for part in line.partition("="))
        if value.startswith('"'):
            value = value[1:].partition('"')[0]
        else:
            value = value.partition("#")[0].partition(";")[0].rstrip()
        key = f"{section}.{name}".lower()
        if key == "include.path" and includes:
            included = os.path.normpath(join(parent(file), expand_home(value, home)))
            yield from _settings(included, home, includes - 1)
        yield key, value
