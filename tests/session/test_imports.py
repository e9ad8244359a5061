"""Within session/, imports run downward only."""

import ast
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[2]
# Each may import those before it.
ORDER = ["history", "changes", "context", "config_change", "gate", "briefing", "lifecycle", "run"]


def imported_parts(file):
    package = ".".join(["hedgerow", *file.relative_to(ROOT).parts[:-1]])
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                names = f"{module}.{alias.name}".split(".")
                if names[:2] == ["hedgerow", "session"]:
                    yield names[2]


def test_no_part_imports_one_above_it():
    for file in (ROOT / "session").rglob("[!_]*.py"):
        part = file.relative_to(ROOT).parts[1].removesuffix(".py")
        assert set(imported_parts(file)) <= set(ORDER[: ORDER.index(part) + 1]), file
