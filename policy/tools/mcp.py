"""MCP tools and unknown tools: keys that name local paths, used as the verb suggests."""

from __future__ import annotations

from ...common.json_types import is_array, is_object
from ..access import DELETE, LIST, READ, WRITE, Access, Walk
from ..errors import CallError
from ..fs.disk import MISSING
from ..fs.paths import as_sent, expand_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ..access import WalkFilter
    from ..effects import Effects
    from ..project import Project
    from .call import Call

_MOVE, _COPY, _SEARCH, _TREE = "move", "copy", "search", "tree"
_CHANGING = (WRITE, DELETE, _MOVE)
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
# Beside one of these keys, a plain `path` is on another machine. So it is in a tool so named.
_REMOTE_KEYS = "url host hostname base_url baseUrl endpoint bucket container pod"
_ROUTE_TOOLS = "request http api cookie navigate route endpoint"
# Beside one of these, any path is in a repository on another machine.
_REPOSITORY_KEYS = "owner project_id"
# A tool with one of these words has a local end, whatever stands beside it.
_TRANSFERS = "local save download upload attach screenshot"
_NOT_LOCAL = "remote url uri api route request xpath"
# A `key_path` may name a file, or a place in some data.
_PERHAPS_LOCAL = "json key object"
# These say where a tool works, not what it works on.
_SETTING_WORDS = "cwd working root project workspace"
# What is inside these is the call's data, not its arguments.
_DATA_KEYS = "body content contents data json headers query variables properties metadata"


def add_accesses(call: Call, project: Project, effects: Effects) -> None:
    """Add an access for each local path in the tool's input."""
    server, _, tool = call.tool.rpartition("__")
    name = _words(tool)
    verb = _verb(name, call.input)
    local = _any_of(_words(server), "filesystem fs file files local")
    writes_files = verb == WRITE and _any_of(name, "file files directory download")
    for key, value in _paths(call.input, name, project.home):
        if "\0" in value:
            raise CallError(f"the path in {'_'.join(key)} holds a NUL character. Remove it.")
        path = expand_home(as_sent(value), project.home)
        top = "/" + path[1:].partition("/")[0]
        if path.startswith("/") and project.disk.find(top).kind == MISSING:
            if not local and not writes_files:
                continue  # A route, such as /api/v1.
        kind, walk = _use(verb, key, call.input)
        guessed = _any_of(key, _PERHAPS_LOCAL)
        # Some servers collapse `..` as text, and some leave it to the kernel.
        for reading in dict.fromkeys((call.tidy(path, project), path)):
            effects.add(Access(kind, reading, call.cwd, project.disk, walk=walk, guessed=guessed))
            if kind == DELETE:
                effects.add(Access(kind, reading, call.cwd, project.disk, follow=False))
            if verb is None and not guessed:
                effects.add(Access(READ, reading, call.cwd, project.disk, guessed=True))


def _verb(name: list[str], given: dict[str, object]) -> str | None:
    """Return what a tool does, by its name.

    That is the first verb, as later words are mostly nouns. A change that is joined on counts
    for more, as in `find_and_replace`.
    """
    if name == ["search", "files"] and not _any_of(list(given), "regex query text content"):
        return _TREE  # The reference file server's, which matches names.
    first = None
    for before, word in zip(["", *name], name, strict=False):
        for verb, words in _VERBS.items():
            if word not in words.split():
                continue
            if verb in _CHANGING and (word == "replace" or before in ("and", "or")):
                return verb
            first = first or verb
    return first


def _use(verb: str | None, key: list[str], given: dict[str, object]) -> tuple[str, Walk | None]:
    """Return the kind of access to the path under a key, and its walk if it is recursive."""
    if _any_of(key, _SETTING_WORDS) and verb != _SEARCH:
        changes = verb in _CHANGING and not _any_of(key, "cwd working")
        return (WRITE if changes else LIST), None
    if _any_of(key, _TARGET_WORDS) and (verb in (_MOVE, _COPY) or "target" not in key):
        return WRITE, None
    if verb in (_MOVE, DELETE):
        return DELETE, Walk()
    if verb in (_COPY, _SEARCH):
        return READ, Walk(filters=[_left_out(given)])
    if verb == _TREE:
        return LIST, Walk()
    if verb is None or _any_of(key, _SOURCE_WORDS):
        return READ, None
    return verb, None


def _left_out(given: dict[str, object]) -> WalkFilter:
    """Return what a search skips, by keys such as `include_glob` and `excludePatterns`."""
    from ..fs.gitignore import ToolGlobs

    def globs(words: str) -> list[str]:
        values = (value for key, value in given.items() if _any_of(_words(key), words))
        items = (item for value in values for item in (value if is_array(value) else [value]))
        return [item for item in items if isinstance(item, str) and item]

    excluded = globs("exclude ignore")
    only = [glob for glob in globs("include glob") if glob not in excluded]
    return ToolGlobs(only, excluded)


def _paths(
    fields: dict[str, object], name: list[str], home: str, outer: Sequence[str] = ()
) -> Iterator[tuple[list[str], str]]:
    """Yield each value that names a local path, at any depth, with the words of its key."""
    keys = [*outer, *fields]
    remote_keys = _remote_keys(name, keys)
    for key, value in fields.items():
        words = [_singular(word) for word in _words(key)]
        for item in value if is_array(value) else [value]:
            if is_object(item) and key not in _DATA_KEYS.split():
                yield from _paths(item, name, home, keys)
            elif not isinstance(item, str) or not item or "\n" in item or not words:
                continue
            elif item.startswith("file://"):
                if _names_path(words) or words[-1] in ("url", "uri"):
                    from urllib.parse import unquote, urlsplit

                    yield words, unquote(urlsplit(item).path)
            elif _names_path(words) and "://" not in item and not _any_of(words, _NOT_LOCAL):
                plainly_local = item.startswith(("~/", "../", home + "/"))
                if plainly_local or words not in remote_keys:
                    yield words, item


def _remote_keys(name: list[str], keys: list[str]) -> list[list[str]]:
    """Return the keys, as words, whose path is on another machine in a call with these keys."""
    if _any_of(name, _TRANSFERS):
        return []
    if _any_of(keys, _REPOSITORY_KEYS):
        return [["path"], ["file", "path"]]
    if _any_of(keys, _REMOTE_KEYS) or _any_of(name, _ROUTE_TOOLS):
        return [["path"]]
    return []


def _singular(word: str) -> str:
    return word.removesuffix("s").replace("directorie", "directory")


def _names_path(words: list[str]) -> bool:
    return (
        words[-1] in _PATH_WORDS.split()
        or (words[0] == "path" and "glob" not in words)
        or words == ["file", "name"]
        or (len(words) == 1 and words[0] in _BARE_KEYS.split())
    )


def _any_of(words: list[str], wanted: str) -> bool:
    return not set(wanted.split()).isdisjoint(words)


def _words(name: str) -> list[str]:
    """Return the lower-case words of a snake_case, kebab-case or camelCase name."""
    spaced: list[str] = []
    for before, character in zip(" " + name, name, strict=False):
        if character.isupper() and before.islower():
            spaced.append(" " + character)
        else:
            spaced.append(character if character.isalnum() else " ")
    return "".join(spaced).lower().split()
