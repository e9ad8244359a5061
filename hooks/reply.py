"""Answer Claude Code. After a clean exit, the wrapper prints what came on descriptor 3."""

from __future__ import annotations

from ..common.lean import dumps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def reply(answer: Mapping[str, object]) -> None:
    if answer:
        with open(3, "wb", closefd=False) as wrapper:
            wrapper.write(dumps(answer).encode())
