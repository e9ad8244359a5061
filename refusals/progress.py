"""How long work tells whoever waits for it how far it has come."""

from collections.abc import Callable

# Told the stage, how much of it is done, and of how much. That is 0 if it is not known.
Progress = Callable[[str, int, int], None]


def unwatched(stage: str, done: int, total: int) -> None:
    """The progress of work that nobody watches."""
