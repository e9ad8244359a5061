"""The mistakes for which Claude Code silently ignores a settings file, or one hook in it.

Its schema is far larger than these tables. They hold the usual keys for which a wrong value was
seen to cost the file its hooks; tests/host/test_install.py tries each on the real client.
"""

import json
from collections.abc import Callable, Iterator
from typing import Any

from ....common.json_types import is_array, is_object
from ..argv import MODES

Kind = tuple[str, Callable[[object], bool]]


def _one_of(*choices: str) -> Kind:
    return " or ".join(map(json.dumps, choices)), lambda value: value in choices


TEXT: Kind = "a string", lambda value: isinstance(value, str)
FLAG: Kind = "true or false", lambda value: isinstance(value, bool)
OBJECT: Kind = "an object", is_object
LIST: Kind = "a list", is_array
TEXTS: Kind = "a list of strings", lambda value: is_array(value) and all(map(TEXT[1], value))
POSITIVE: Kind = (
    "a number above 0",
    lambda v: isinstance(v, int | float) and v is not True and v > 0,
)
COMMAND: Kind = (
    'an object with "type": "command" and a "command"',
    lambda value: is_object(value) and value.get("type") == "command" and "command" in value,
)
_SWITCHES: Kind = (
    "an object of true and false",
    lambda value: is_object(value) and all(FLAG[1](v) or is_array(v) for v in value.values()),
)

_KEYS = {
    OBJECT: "permissions env sandbox sandbox.filesystem sandbox.network spinnerVerbs worktree"
    " autoMode modelOverrides",
    TEXT: "model agent language outputStyle apiKeyHelper awsAuthRefresh awsCredentialExport"
    " otelHeadersHelper plansDirectory minimumVersion autoUpdatesChannel autoMemoryDirectory"
    " attribution.commit attribution.pr",
    FLAG: "disableAllHooks allowManagedHooksOnly includeCoAuthoredBy includeGitInstructions"
    " respectGitignore enableAllProjectMcpServers alwaysThinkingEnabled spinnerTipsEnabled"
    " showTurnDuration fastMode autoMemoryEnabled prefersReducedMotion skipWebFetchPreflight"
    " skipDangerousModePermissionPrompt verbose showThinkingSummaries sandbox.enabled"
    " sandbox.failIfUnavailable sandbox.allowUnsandboxedCommands sandbox.autoAllowBashIfSandboxed",
    LIST: "permissions.allow permissions.deny permissions.ask disabledMcpjsonServers",
    TEXTS: "permissions.additionalDirectories companyAnnouncements availableModels claudeMdExcludes"
    " allowedHttpHookUrls sandbox.excludedCommands sandbox.network.allowedDomains"
    " sandbox.filesystem.allowRead sandbox.filesystem.denyRead sandbox.filesystem.allowWrite"
    " sandbox.filesystem.denyWrite",
    POSITIVE: "cleanupPeriodDays",
    COMMAND: "statusLine fileSuggestion",
    _SWITCHES: "enabledPlugins",
    _one_of(*MODES, "manual"): "permissions.defaultMode",
    _one_of("disable"): "permissions.disableBypassPermissionsMode",
}
KINDS = {key: kind for kind, keys in _KEYS.items() for key in keys.split()}

# The key that each type of hook cannot do without.
_HOOK_TYPES = {
    "command": "command",
    "prompt": "prompt",
    "agent": "prompt",
    "http": "url",
    "mcp_tool": "tool",
}
_HOOK_KEYS = {
    "type": _one_of(*_HOOK_TYPES),
    **dict.fromkeys(("command", "prompt", "url", "if", "statusMessage"), TEXT),
    **dict.fromkeys(("async", "once"), FLAG),
    "args": TEXTS,
    "timeout": POSITIVE,
    "onFailure": _one_of("block", "continue"),
}
# A bad hook of one of these events takes all the file's hooks with it. Of another, only itself.
DECIDING_EVENTS = ("PreToolUse", "PermissionRequest")


def wrong_key(data: dict[str, Any]) -> str | None:
    """Return why Claude Code would ignore all of these settings."""
    for key, (wanted, fits) in KINDS.items():
        *outer, last = key.split(".")
        section: object = data
        for name in outer:
            section = section.get(name) if is_object(section) else None
        if is_object(section) and last in section and not fits(section[last]):
            return f"{key} must be {wanted}"
    return None


def fatal_mistake(data: dict[str, Any]) -> str | None:
    """Return why Claude Code would run none of the hooks in these settings."""
    if mistake := wrong_key(data):
        return mistake
    events = data.get("hooks", {})
    if not is_object(events):
        return "hooks must be an object"
    found = (m for event in DECIDING_EVENTS for m in event_mistakes(event, events.get(event, [])))
    return next(found, None)


def event_mistakes(event: str, groups: object) -> Iterator[str]:
    if not is_array(groups):
        yield f"hooks.{event} must be a list"
        return
    for number, group in enumerate(groups):
        place = f"hooks.{event}[{number}]"
        if not is_object(group) or not is_array(hooks := group.get("hooks")):
            yield f'{place} must be an object with a "hooks" list'
        elif not isinstance(group.get("matcher", ""), str):
            yield f"{place}.matcher must be a string"
        else:
            for index, hook in enumerate(hooks):
                if mistake := hook_mistake(hook):
                    yield f"{place}.hooks[{index}]{mistake}"


def hook_mistake(hook: object) -> str | None:
    if not is_object(hook):
        return " must be an object"
    for key, (wanted, fits) in _HOOK_KEYS.items():
        if (key in hook or key == "type") and not fits(hook.get(key)):
            return f".{key} must be {wanted}"
    needed = _HOOK_TYPES[str(hook["type"])]
    return None if needed in hook else f' has no "{needed}"'
