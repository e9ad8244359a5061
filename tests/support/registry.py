"""A proxy on loopback that answers for every host itself: `python registry.py PORT FOLDER`.

It serves FOLDER's files, and notes each address that it is asked for in FOLDER/asked.
"""

import functools
import io
import sys
import tarfile
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

WHEEL, TARBALL = "tiny-1.0-py3-none-any.whl", "tiny-1.0.0.tgz"


def make_packages(folder):
    """Write a package named `tiny` for pip, and one for npm."""
    folder.mkdir()
    with zipfile.ZipFile(folder / WHEEL, "w") as wheel:
        about = "tiny-1.0.dist-info"
        wheel.writestr("tiny.py", "")
        wheel.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{about}/RECORD", "")
    with tarfile.open(folder / TARBALL, "w:gz") as tarball:
        data, member = b'{"name": "tiny", "version": "1.0.0"}', tarfile.TarInfo("p/package.json")
        member.size = len(data)
        tarball.addfile(member, io.BytesIO(data))


class ProxyHandler(SimpleHTTPRequestHandler):
    def do_CONNECT(self):
        """Open the tunnel, and answer the next request on it."""
        self.send_response(200)
        self.end_headers()
        self.close_connection = False

    def translate_path(self, path):
        with Path(self.directory, "asked").open("a") as asked:
            print(self.headers["Host"], file=asked)
        return super().translate_path(urlsplit(path).path)

    def log_message(self, *args):
        pass


if __name__ == "__main__":
    handler = functools.partial(ProxyHandler, directory=sys.argv[2])
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), handler).serve_forever()
