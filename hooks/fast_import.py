"""Import hedgerow's own modules from their bytecode, without the search that Python would make.

A hook loads some forty small modules, and Python's search, locks and bookkeeping for each cost more
than its code. So `install` puts `_load` in the place of the function that Python calls for a module
it has not loaded yet. Whatever is not ours, or not plainly fresh, goes on to that function. A
Python that lacks it, has stopped calling it or passes it more is slower, and no less right.

Invariant: no hook imports from two threads at once. Nothing here takes a lock.
"""

from __future__ import annotations

import gc
import marshal
import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType
    from typing import Any

# These names are private to Python, so each may be missing.
_importlib: Any = sys.modules.get("_frozen_importlib")
_python_load: Any = getattr(_importlib, "_find_and_load", None)
_MAGIC_NUMBER: bytes = getattr(sys.modules.get("_frozen_importlib_external"), "MAGIC_NUMBER", b"")

_PACKAGE = __file__.rsplit("/", 2)[0]
_SUFFIX = f".{sys.implementation.cache_tag}.pyc"
_LARGEST_FILE = 1 << 16

# The packages that a call may load whose `__init__.py` need not run, parents first.
# Making one by hand is quicker than importing it. Any other is imported as usual.
EMPTY_PACKAGES = (
    "clients",
    "clients.claude",
    "common",
    "hooks",
    "ledger",
    "policy",
    "policy.fs",
    "policy.hosts",
    "policy.packs",
    "policy.packs.tables",
    "policy.scope",
    "policy.shell",
    "policy.shell.builtins",
    "policy.shell.expand",
    "policy.shell.programs",
    "policy.shell.programs.handlers",
    "policy.shell.programs.handlers.git",
    "policy.shell.programs.handlers.search",
    "policy.shell.programs.tables",
    "policy.shell.syntax",
    "policy.tools",  # It only gives `Call` its public name.
)


def install() -> None:
    """Make `hedgerow` and its empty packages, and take over the loading of its modules."""
    # Loading modules makes no garbage, and looking for it would take a millisecond.
    gc.set_threshold(50_000)
    # The package is named by its place, so that nothing on a search path can stand in for it.
    top = sys.modules["hedgerow"] = type(sys)("hedgerow")
    top.__path__ = [_PACKAGE]
    for name in EMPTY_PACKAGES:
        fullname = "hedgerow." + name
        package = sys.modules[fullname] = type(sys)(fullname)
        package.__path__ = [f"{_PACKAGE}/{name.replace('.', '/')}"]
        parent, _, last = fullname.rpartition(".")
        setattr(sys.modules[parent], last, package)
    if _python_load and _MAGIC_NUMBER:
        _importlib._find_and_load = _load


def _load(*arguments: Any, **options: Any) -> ModuleType:
    """Run the module that the first argument names, and return it.

    The other arguments differ between versions of Python, and are only passed on.
    """
    fullname = arguments[0] if arguments and isinstance(arguments[0], str) else ""
    parent, _, last = fullname.rpartition(".")
    if not fullname.startswith("hedgerow.") or parent not in sys.modules:
        return _python_load(*arguments, **options)
    stem = f"{sys.modules[parent].__path__[0]}/{last}"
    code = _fresh_code(stem)
    if code is None or fullname in sys.modules:
        return _python_load(*arguments, **options)
    module = sys.modules[fullname] = type(sys)(fullname)
    module.__file__, module.__package__ = stem + ".py", parent
    try:
        exec(code, module.__dict__)
    except BaseException:
        del sys.modules[fullname]  # Half a module must not pass for a whole one.
        raise
    setattr(sys.modules[parent], last, module)
    return module


def _fresh_code(stem: str) -> CodeType | None:
    """Return the bytecode of `stem`.py, or None if it is missing or older than the source.

    The test is Python's own: the header holds the source's time and size (PEP 552).
    """
    folder, _, name = stem.rpartition("/")
    try:
        source = posix.stat(stem + ".py")
        descriptor = posix.open(f"{folder}/__pycache__/{name}{_SUFFIX}", posix.O_RDONLY)
        data = posix.read(descriptor, _LARGEST_FILE)
        posix.close(descriptor)
    except OSError:
        return None
    stamp = int(source.st_mtime) & 0xFFFFFFFF | source.st_size << 32
    fresh = data[:16] == _MAGIC_NUMBER + bytes(4) + stamp.to_bytes(8, "little")
    return marshal.loads(memoryview(data)[16:]) if fresh and len(data) < _LARGEST_FILE else None
