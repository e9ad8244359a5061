"""From a tool call to its effects. `Call` is public under this name."""

from .call import Call

__all__ = ["Call"]
