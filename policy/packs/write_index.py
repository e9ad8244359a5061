"""Write `index.py` from the tables, so that a hook need not load them to know what they hold."""

import hashlib
import json
import re
from pathlib import Path
from textwrap import wrap

from .catalog import NAMES, Pack

INDEX = Path(__file__).with_name("index.py")
_HEAD = '''"""Written by `make packs`: do not edit.

For each pack: the digest of its rules, which is part of the policy fingerprint, and the programs
that load it. A program with words loads it only if the command holds one of them.
"""

# fmt: off
PACKS: dict[str, tuple[str, dict[str, str]]] = {
'''


def index_text() -> str:
    lines: list[str] = []
    for pack in map(Pack, NAMES):
        lines.append(f'    "{pack.name}": ("{digest(Path(pack.file))}", {{')
        for program, words in _keys(pack):
            pieces = wrap(words, 64, drop_whitespace=False, break_on_hyphens=False) or [""]
            value = "\n        ".join(map(json.dumps, pieces))
            lines.append(f'        "{program}": {value},')
        lines.append("    }),")
    return _HEAD + "\n".join(lines) + "\n}\n"


def digest(table: Path) -> str:
    """Return a digest of a table's source, and of each table or reader of queries it imports."""
    files = [table]
    for file in files:
        source = file.read_text(encoding="utf-8")
        for queries, name in re.findall(r"^\s*from \.(\.queries\.)?(\w+) import", source, re.M):
            imported = (INDEX.with_name("queries") if queries else file.parent) / f"{name}.py"
            if imported not in files:
                files.append(imported)
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _keys(pack: Pack) -> list[tuple[str, str]]:
    """Return each program of a pack, with the words of which its commands must hold one."""
    words: dict[str, set[str]] = {}
    for pattern in (*pack.loaded_by, *(each for rule in pack.rules for each in rule.patterns)):
        programs, *terms = pattern.lower().split()
        # LOADED_BY may name an option too, which must then be a word of its own.
        signs = "!$." if pattern in pack.loaded_by else "!$.-"
        plain = [term for term in terms if term[0] not in signs and "*" not in term]
        for program in programs.split("|"):
            words.setdefault(program, set()).update(plain[-1].split("|") if plain else [""])
    return [
        (key, "" if "" in words[key] else " ".join(sorted(words[key]))) for key in sorted(words)
    ]


if __name__ == "__main__":
    INDEX.write_text(index_text(), encoding="utf-8")
