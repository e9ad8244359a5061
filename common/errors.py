"""The failures that hedgerow expects. Any other exception is a bug."""


class HedgerowError(Exception):
    """An expected failure, shown as its message: the cause, and the fix if there is one."""


class InputError(HedgerowError):
    """Text that a person wrote, such as a JSON file or a time, cannot be read."""


class LockHeld(HedgerowError):
    """Another process kept a lock for too long. The message names both."""
