"""Put our entries into a Claude Code settings file, or take them out, leaving the rest alone."""

import copy
import json
import re
from pathlib import Path
from typing import Any

from ..clients.claude.hook_entries import entries, is_ours
from ..clients.claude.settings.validity import fatal_mistake
from ..common import strict_json
from ..common.json_types import is_array, is_object
from ..common.text import decode
from .errors import InstallError
from .file_change import FileChange


class Settings:
    """A settings file that has been read and found fit to edit."""

    def __init__(self, file: Path) -> None:
        self.file = file
        if file.exists() and not file.is_file():
            raise InstallError(f"{file} is not a file. Move it away; nothing was changed.")
        try:
            self._text = decode(file.read_bytes()) if file.exists() else ""
        except UnicodeDecodeError:
            raise InstallError(f"{file} is not UTF-8. Save it as UTF-8.") from None
        self.data: Any = strict_json.parse(self._text, str(file)) if self._text.strip() else {}
        self._refuse(_cannot_edit(self.data))

    def wired(self) -> FileChange | None:
        """Return the change that adds our entries, or brings them up to date."""
        wanted = entries()
        data = _without_ours(self.data, keep=wanted)
        for event, group in wanted.items():
            groups = data.setdefault("hooks", {}).setdefault(event, [])
            if group not in groups:
                groups.append(group)
        if mistake := fatal_mistake(data):
            self._refuse(f"{mistake}, or Claude Code ignores the file")
        return self._change_to(data)

    def unwired(self) -> FileChange | None:
        return self._change_to(_without_ours(self.data, keep={}))

    def _refuse(self, problem: str | None) -> None:
        if problem:
            raise InstallError(f"{self.file}: {problem}. Correct it; nothing was changed.")

    def _change_to(self, data: Any) -> FileChange | None:
        if data == self.data:
            return None
        indent = re.search(r'^([ \t]+)"', self._text, re.MULTILINE)
        text = json.dumps(data, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        text = text.encode("utf-8", "backslashreplace").decode()  # A lone surrogate stays escaped.
        text = text.replace("\n", "\r\n") if "\r\n" in self._text else text
        return FileChange(self.file, self._text, text)


def _without_ours(settings: Any, keep: dict[str, Any]) -> Any:
    """Return a copy without our hooks, and without whatever their removal leaves empty."""
    data = copy.deepcopy(settings)
    events = data.get("hooks", {})
    for event, groups in list(events.items()):
        kept: list[Any] = []
        for group in groups:
            others = [hook for hook in group["hooks"] if not is_ours(hook.get("command"))]
            if others == group["hooks"] or (group == keep.get(event) and group not in kept):
                kept.append(group)
            elif others:
                kept.append({**group, "hooks": others})
        events[event] = kept
        if groups and not kept:
            del events[event]
    if settings.get("hooks") and not events:
        del data["hooks"]
    return data


def _cannot_edit(data: object) -> str | None:
    """Return why our entries could not be told from the others."""
    if not is_object(data):
        return "it must hold a JSON object"
    if not is_object(events := data.get("hooks", {})):
        return "hooks must be an object"
    for event, groups in events.items():
        if not is_array(groups):
            return f"hooks.{event} must be a list"
        for number, group in enumerate(groups):
            hooks = group.get("hooks") if is_object(group) else None
            if not is_array(hooks) or not all(map(is_object, hooks)):
                return f'hooks.{event}[{number}] must be an object with a "hooks" list of objects'
    return None
