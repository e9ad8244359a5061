"""Import hedgerow's own modules from their bytecode, without the search that Python would make.

A hook loads some forty small modules, and the search for each costs more than its code. Whatever
is not plainly fresh is left to Python's own import.
"""

from __future__ import annotations

import marshal
import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from importlib.util import MAGIC_NUMBER
    from types import ModuleType
else:
    from _frozen_importlib import ModuleSpec
    from _frozen_importlib_external import MAGIC_NUMBER

_PACKAGE = __file__.rsplit("/", 2)[0]
_SUFFIX = f".{sys.implementation.cache_tag}.pyc"
_LARGEST_FILE = 1 << 16

# The packages that a call may load whose `__init__.py` holds only a docstring, parents first.
# Making one by hand is quicker than importing it. Any other is imported as usual.
EMPTY_PACKAGES = (
    "clients",
    "clients.claude",
    "common",
    "ledger",
    "policy",
    "policy.fs",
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
)


class Loader:
    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        if not fullname.startswith("hedgerow."):
            return None
        place = _PACKAGE + fullname.removeprefix("hedgerow").replace(".", "/")
        for stem in (place, place + "/__init__"):
            if code := _fresh_code(stem):
                spec = ModuleSpec(fullname, self, origin=stem + ".py", loader_state=code)  # pyright: ignore[reportArgumentType]
                spec.submodule_search_locations = None if stem == place else [place]
                return spec
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        spec = module.__spec__
        assert spec
        module.__file__ = spec.origin
        exec(spec.loader_state, module.__dict__)


def _fresh_code(stem: str) -> object:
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
    fresh = data[:16] == MAGIC_NUMBER + bytes(4) + stamp.to_bytes(8, "little")
    return marshal.loads(data[16:]) if fresh and len(data) < _LARGEST_FILE else None


def install() -> None:
    """Make the empty packages, and put the loader before Python's own."""
    for name in EMPTY_PACKAGES:
        fullname = "hedgerow." + name
        package = sys.modules[fullname] = type(sys)(fullname)
        package.__path__ = [f"{_PACKAGE}/{name.replace('.', '/')}"]
        parent, _, last = fullname.rpartition(".")
        setattr(sys.modules[parent], last, package)
    sys.meta_path.insert(0, Loader())
