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
_MOST = 1 << 16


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
    """The test is Python's own: the header holds the source's time and size (PEP 552)."""
    folder, _, name = stem.rpartition("/")
    try:
        source = posix.stat(stem + ".py")
        descriptor = posix.open(f"{folder}/__pycache__/{name}{_SUFFIX}", posix.O_RDONLY)
        data = posix.read(descriptor, _MOST)
        posix.close(descriptor)
    except OSError:
        return None
    stamp = int(source.st_mtime) & 0xFFFFFFFF | source.st_size << 32
    fresh = data[:16] == MAGIC_NUMBER + bytes(4) + stamp.to_bytes(8, "little")
    return marshal.loads(data[16:]) if fresh and len(data) < _MOST else None


sys.meta_path.insert(0, Loader())
