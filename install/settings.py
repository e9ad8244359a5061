"""Put our entries into a Claude Code settings file, or take them out, leaving the rest alone."""

import copy
import json
import re
import stat
from pathlib import Path
from typing import Any

from ..policy import strict_json
from ..policy.lean_json import is_array, is_object
from ..policy.store import write_whole
from .entries import entries, is_ours
from .errors import InstallError


class Settings:
    """A settings file that has been read and found fit to edit."""

    def __init__(self, file: Path) -> None:
        self.file = file
        try:
            self._text = file.read_bytes().decode("utf-8-sig") if file.exists() else ""
        except UnicodeDecodeError:
            raise InstallError(f"{file} is not UTF-8. Save it as UTF-8.") from None
        self.data: Any = strict_json.parse(self._text, str(file)) if self._text.strip() else {}
        if problem := _wrong_shape(self.data):
            raise InstallError(f"{file}: {problem}. Correct it; nothing was changed.")

    def wire(self) -> bool:
        """Add our entries, or bring them up to date. Return whether the file changed."""
        wanted = entries()
        data = _without_ours(self.data, keep=wanted)
        for event, group in wanted.items():
            groups = data.setdefault("hooks", {}).setdefault(event, [])
            if group not in groups:
                groups.append(group)
        return self._save(data)

    def unwire(self) -> bool:
        return self._save(_without_ours(self.data, keep={}))

    def _save(self, data: Any) -> bool:
        if data == self.data:
            return False
        indent = re.search(r'^([ \t]+)"', self._text, re.MULTILINE)
        text = json.dumps(data, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        text = text.encode("utf-8", "backslashreplace").decode()  # A lone surrogate stays escaped.
        mode = stat.S_IMODE(self.file.stat().st_mode) if self.file.exists() else 0o644
        write_whole(self.file, text.replace("\n", "\r\n") if "\r\n" in self._text else text, mode)
        return True


def _without_ours(settings: Any, keep: dict[str, Any]) -> Any:
    """A copy without our hooks, and without whatever their removal leaves empty."""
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


def _wrong_shape(data: object) -> str | None:
    """Claude Code silently drops every hook of a file in which one of these is wrong."""
    if not is_object(data):
        return "it must hold a JSON object"
    events, permissions = data.get("hooks", {}), data.get("permissions", {})
    if not is_object(events) or not is_object(permissions):
        return f'"{"permissions" if is_object(events) else "hooks"}" must be an object'
    for key in ("allow", "deny", "ask", "additionalDirectories"):
        if not is_array(permissions.get(key, [])):
            return f"permissions.{key} must be a list"
    for event, groups in events.items():
        if not is_array(groups):
            return f"hooks.{event} must be a list"
        for number, group in enumerate(groups):
            hooks = group.get("hooks") if is_object(group) else None
            if not is_array(hooks) or not all(map(is_object, hooks)):
                return f'hooks.{event}[{number}] must be an object with a "hooks" list of objects'
    return None
