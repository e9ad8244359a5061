"""One rule of Claude Code's list, such as `Bash(git log *)` or `Edit(docs/**)`."""

import os
import re
from dataclasses import dataclass

from ..ignore import fits
from ..paths import parent, star_match, within

_RENAMED = {"Task": "Agent", "KillShell": "TaskStop", "BashOutput": "TaskOutput"}
_RULE = re.compile(r"([^()]+)\((.*)\)", re.S)
_IN_FLAG = re.compile(r"(?:\([^)]*\)?|[^(, ])+")
_STAR = "\ud802"  # Stands for `\*`, a star that is no wildcard.


@dataclass(frozen=True)
class ListRule:
    tool: str
    content: str | None  # None stands for every use of the tool.
    source: str  # The file or the flag that holds it.
    base: str  # Where a path that starts with one slash starts.

    @classmethod
    def parse(cls, text: str, source: str, base: str) -> "ListRule":
        found = _RULE.fullmatch(text)
        tool, content = (found[1], re.sub(r"\\([()\\])", r"\1", found[2])) if found else (text, "")
        return cls(
            _RENAMED.get(tool, tool), None if content in ("", "*") else content, source, base
        )

    def __str__(self) -> str:
        return self.tool if self.content is None else f"{self.tool}({self.content})"

    def names_tool(self, tool: str) -> bool:
        """A server's name stands for all its tools."""
        is_server = self.tool.startswith("mcp__") and self.tool.count("__") == 1
        return star_match(self.tool, tool) or (is_server and tool.startswith(f"{self.tool}__"))

    def fits_command(self, command: str) -> bool:
        if self.content is None:
            return True
        pattern = self.content.strip()
        if pattern.endswith(":*"):
            return f"{command} ".startswith(f"{pattern[:-2]} ")
        pattern = pattern.replace("\\*", _STAR)
        command = command.replace("*", _STAR) if _STAR in pattern else command
        bare = pattern.count("*") == 1 and pattern == f"{command} *"
        return bare or star_match(pattern, command)

    def fits_path(self, path: str, folder: str, home: str) -> bool:
        """The pattern is a line of a `.gitignore`, so it covers all that is inside a match."""
        if self.content is None:
            return True
        top, pattern = self._anchored(self.content, folder, home)
        if not within(path, top):
            return False
        pattern, is_folder = pattern.removesuffix("/**"), os.path.isdir(path)
        while path != top:
            if not pattern or fits(pattern, path[len(top) :].lstrip("/"), is_folder):
                return True
            path, is_folder = parent(path), True
        return False

    def _anchored(self, pattern: str, folder: str, home: str) -> tuple[str, str]:
        for start, top in (("//", "/"), ("~/", home), ("/", self.base)):
            if pattern.startswith(start):
                return top, pattern[len(start) - 1 :]
        return folder, pattern.removeprefix("./")


def rules_in_flag(values: list[str]) -> list[str]:
    """Commas and spaces divide rules, but not inside parentheses."""
    return [rule for value in values for rule in _IN_FLAG.findall(value)]
