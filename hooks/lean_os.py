"""Put off the import of `os`, which costs a tenth of an interpreter's start.

`os` is the built-in module `posix`, `posixpath`, and some Python code that most calls never use.
`install` gives the name to a module of just the first two. The first use of anything that it lacks
imports the real `os`, and makes the two alike.

Invariant: no hook changes `os.environ`, which is a plain dictionary until then.
"""

from __future__ import annotations

import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from os import PathLike

_CODEC = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()


def fsencode(path: str | bytes | PathLike[str]) -> bytes:
    path = posix.fspath(path)
    return path.encode(*_CODEC) if isinstance(path, str) else path


def fsdecode(path: str | bytes | PathLike[str]) -> str:
    path = posix.fspath(path)
    return path.decode(*_CODEC) if isinstance(path, bytes) else path


def install() -> None:
    if "os" in sys.modules:
        return
    lean = sys.modules["os"] = type(sys)("os")
    names: dict[str, object] = lean.__dict__

    def from_real_os(name: str) -> object:
        if name == "__path__":  # Each `from os import ...` asks whether it is a package.
            raise AttributeError(name)
        del sys.modules["os"], names["__getattr__"]
        names.update(__import__("os").__dict__)
        return getattr(lean, name)

    names.update({name: value for name, value in posix.__dict__.items() if name[:2] != "__"})
    names["environ"] = {fsdecode(name): fsdecode(value) for name, value in posix.environ.items()}
    names.update(fsencode=fsencode, fsdecode=fsdecode, __getattr__=from_real_os)
    names["path"] = path = sys.modules["os.path"] = __import__("posixpath")
    if file := getattr(path, "__file__", None):
        names["__file__"] = file.replace("/posixpath.py", "/os.py")
