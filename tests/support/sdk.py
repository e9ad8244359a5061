"""A private copy of the Python Agent SDK, kept beside the cached clients."""

import fcntl
import os
import subprocess
import sys
import tempfile
from pathlib import Path

VERSION = os.environ.get("HEDGEROW_SDK_VERSION") or "0.2.205"


def sdk_folder():
    """Return a folder for PYTHONPATH, installing the SDK there on first use."""
    cache = os.environ.get("HEDGEROW_HOST_CACHE") or Path(tempfile.gettempdir(), "hedgerow-host")
    folder = Path(cache).resolve() / f"sdk-{VERSION}-{sys.implementation.cache_tag}"
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".installed").exists():
            pip = [sys.executable, "-m", "pip", "install", "-q", "--upgrade", "--no-compile"]
            subprocess.run([*pip, "--target", folder, f"claude-agent-sdk=={VERSION}"], check=True)
            (folder / ".installed").touch()
    return folder
