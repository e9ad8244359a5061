"""One of Claude Code's permission rules, such as `Bash(git log *)` or `Edit(docs/**)`."""

import os
import re
from dataclasses import dataclass

from ....policy.fs.gitignore import fits
from ....policy.fs.paths import parent, star_match, within

_RENAMED = {"Task": "Agent", "KillShell": "TaskStop", "BashOutput": "TaskOutput"}
_RULE = re.compile(r"([^()]+)\((.+)\)", re.S)
_IN_FLAG = re.compile(r"(?:\([^)]*\)?|[^(, ])+")


@dataclass(frozen=True)
class PermissionRule:
    tool: str
    content: str | None  # None stands for every use of the tool.
    source: str  # The file or the flag that holds it.
    base: str  # Where a path that starts with one slash starts.

    @classmethod
    def parse(cls, text: str, source: str, base: str) -> "PermissionRule":
        found = _RULE.fullmatch(text)
        tool, content = (found[1], re.sub(r"\\([()\\])", r"\1", found[2])) if found else (text, "")
        return cls(
            _RENAMED.get(tool, tool), None if content in ("", "*") else content, source, base
        )

    def __str__(self) -> str:
        return self.tool if self.content is None else f"{self.tool}({self.content})"

    @property
    def is_malformed(self) -> bool:
        """Whether it is like `bash(ls)` or `Bash(ls`, which Claude Code ignores in silence."""
        return not re.fullmatch(r"([A-Z*]|mcp__)[\w.*-]*", self.tool)

    def names_tool(self, tool: str) -> bool:
        """Whether the rule is about `tool`. An MCP server's name stands for all its tools."""
        is_server = self.tool.startswith("mcp__") and self.tool.count("__") == 1
        return star_match(self.tool, tool) or (is_server and tool.startswith(f"{self.tool}__"))

    def fits_command(self, command: str) -> bool:
        if self.content is None:
            return True
        pattern = self.content.strip()
        if pattern.endswith(":*"):
            return f"{command} ".startswith(f"{pattern[:-2]} ")
        bare = pattern.count("*") == 1 and pattern == f"{command} *"
        return bare or star_match(pattern, command)

    def fits_path(self, path: str, folder: str, home: str, *, any_depth: bool) -> bool:
        """Whether the rule covers `path`.

        The pattern is a line of a `.gitignore`, so it covers all that is inside a match.
        `any_depth` is how deny and ask rules take `name/**`: as a folder of that name anywhere.
        """
        if self.content is None:
            return False
        top, pattern = self._anchored(self.content, folder, home)
        if not within(path, top):
            return False
        if pattern.endswith("/**"):
            pattern = pattern[:-3] if any_depth else "/" + pattern[:-3].lstrip("/")
        is_folder = os.path.isdir(path)
        if not pattern.strip("/") or pattern == "**":
            return True
        while path != top:
            if fits(pattern, path[len(top) :].lstrip("/"), is_folder):
                return True
            path, is_folder = parent(path), True
        return False

    def _anchored(self, pattern: str, folder: str, home: str) -> tuple[str, str]:
        for start, top in (("//", "/"), ("~/", home), ("/", self.base)):
            if pattern.startswith(start):
                return top, pattern[len(start) - 1 :]
        return folder, pattern.removeprefix("./")


def rules_in_flag(values: list[str]) -> list[str]:
    """Split an option's values into rules, at commas and spaces outside parentheses."""
    return [rule for value in values for rule in _IN_FLAG.findall(value)]
