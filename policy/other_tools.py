"""MCP tools and unknown tools: keys that name local paths, used as the verb suggests."""

from __future__ import annotations

from .access import DELETE, LIST, READ, WRITE, Access, Walk
from .disk import MISSING
from .errors import CallError
from .lean_json import is_array, is_object
from .paths import as_sent, expand_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .access import Effects
    from .project import Project
    from .tools import Call

_MOVE, _COPY, _SEARCH, _TREE = "move", "copy", "search", "tree"
_VERBS = {
    READ: "read get cat view open show load fetch upload attach parse analyze analyse describe"
    " stat info head tail diff log status",
    LIST: "list ls",
    _TREE: "tree find glob",
    _SEARCH: "search grep",
    WRITE: "write edit create save append update put patch mkdir touch modify replace insert set"
    " make apply download export screenshot format chmod store dump overwrite",
    DELETE: "delete remove rm rmdir trash unlink erase",
    _MOVE: "move mv rename",
    _COPY: "copy cp convert duplicate zip unzip extract compress archive",
}
_PATH_WORDS = "path file filename filepath pathname dir dirname dirpath directory folder cwd"
_SOURCE_WORDS = "source src from old input attachment template"
_TARGET_WORDS = "destination dest dst to new output out save target"
_BARE_KEYS = "source src destination dest dst target root"
# Beside one of these keys, a plain `path` is on another machine.
_REMOTE_KEYS = "url host hostname base_url baseUrl endpoint owner bucket container pod project_id"
_NOT_LOCAL = "remote url uri json api route request key object xpath"
# What is inside these is the call's data, not its arguments.
_DATA_KEYS = "body content contents data json headers query variables properties metadata"


def other(call: Call, project: Project, effects: Effects) -> None:
    name = _words(call.tool.rpartition("__")[2])
    verbs = [verb for word in name for verb, words in _VERBS.items() if word in words.split()]
    verb = verbs[0] if verbs else None
    about_files = not {"file", "files", "filesystem", "fs", "directory"}.isdisjoint(
        _words(call.tool)
    )
    for key, value in _paths(call.input):
        if "\0" in value:
            raise CallError(f"the path in {'_'.join(key)} holds a NUL character. Remove it.")
        path = expand_home(as_sent(value), project.home)
        top = "/" + path[1:].partition("/")[0]
        if path.startswith("/") and not about_files and project.disk.find(top).kind == MISSING:
            continue  # A route, such as /api/v1.
        kind, walk = _use(verb, key)
        # Some servers collapse `..` as text, and some leave it to the kernel.
        for reading in dict.fromkeys((call.tidy(path, project), path)):
            effects.add(Access(kind, reading, call.cwd, project.disk, walk=walk))
            if kind == DELETE:
                effects.add(Access(kind, reading, call.cwd, project.disk, follow=False))
            if verb is None:
                effects.add(Access(READ, reading, call.cwd, project.disk, guessed=True))


def _use(verb: str | None, key: list[str]) -> tuple[str, Walk | None]:
    if _any_of(key, "cwd working root"):
        return LIST, None
    if _any_of(key, _TARGET_WORDS) and (verb in (_MOVE, _COPY) or "target" not in key):
        return WRITE, None
    if verb in (_MOVE, DELETE):
        return DELETE, Walk()
    if verb in (_COPY, _SEARCH):
        return READ, Walk()
    if verb == _TREE:
        return LIST, Walk()
    return (verb, None) if verb and not _any_of(key, _SOURCE_WORDS) else (READ, None)


def _paths(fields: dict[str, object], remote: bool = False) -> Iterator[tuple[list[str], str]]:
    """Each value that names a local path, with the words of its key."""
    remote = remote or _any_of(list(fields), _REMOTE_KEYS)
    for key, value in fields.items():
        words = [word.removesuffix("s").replace("directorie", "directory") for word in _words(key)]
        for item in value if is_array(value) else [value]:
            if is_object(item) and key not in _DATA_KEYS.split():
                yield from _paths(item, remote)
            elif not isinstance(item, str) or not item or "\n" in item or not words:
                continue
            elif item.startswith("file://") and (_names_path(words) or words[-1] in ("url", "uri")):
                from urllib.parse import unquote, urlsplit

                yield words, unquote(urlsplit(item).path)
            elif _names_path(words) and "://" not in item and not _any_of(words, _NOT_LOCAL):
                if not remote or words != ["path"] or item.startswith(("~/", "../")):
                    yield words, item


def _names_path(words: list[str]) -> bool:
    return (
        words[-1] in _PATH_WORDS.split()
        or words[0] == "path"
        or words == ["file", "name"]
        or (len(words) == 1 and words[0] in _BARE_KEYS.split())
    )


def _any_of(words: list[str], wanted: str) -> bool:
    return not set(wanted.split()).isdisjoint(words)


def _words(name: str) -> list[str]:
    """The lower-case words of a snake_case, kebab-case or camelCase name."""
    spaced = "".join(
        f" {c}" if c.isupper() and before.islower() else c if c.isalnum() else " "
        for before, c in zip(" " + name, name, strict=False)
    )
    return spaced.lower().split()
