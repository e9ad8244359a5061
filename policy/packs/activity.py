"""What a call does, as one pack's rules see it."""

from __future__ import annotations

from ..access import CHANGES, READ
from ..fs.disk import FILE
from ..fs.paths import UNKNOWN, is_known
from .command import CommandLine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping

    from ..access import Access
    from ..effects import Effects, ParsedCommand
    from ..project import Project
    from ..tools.call import Call


class Change:
    """A write or a deletion. `place` is its resolved path, or on another machine its spelling."""

    __slots__ = ("access", "is_remote", "place")

    def __init__(self, access: Access, *, is_remote: bool) -> None:
        self.access = access
        self.is_remote = is_remote
        if is_remote:
            self.place = f"{access.cwd}/{access.path}"
        else:
            self.place = access.disk.real(access.path, access.cwd, follow=access.follow)


class Activity:
    """A call. `commands` includes those that run somewhere else."""

    __slots__ = ("_call", "_effects", "_remote", "_values", "_written", "commands", "project")

    def __init__(
        self,
        call: Call,
        project: Project,
        commands: list[ParsedCommand],
        effects: Effects,
        remote: Effects | None,
        values: Mapping[str, str],
    ) -> None:
        self._values = values
        self._call = call
        self._effects = effects
        self._remote = remote
        self.project = project
        self.commands = [CommandLine(command, values) for command in commands]
        self._written: dict[str, str] | None = None
        for before, command in zip([None, *self.commands], self.commands, strict=False):
            command.written = self.written
            if before and before.words[-len(command.words) :] == command.words:
                command.launcher = before

    def written(self) -> dict[str, str]:
        """Return the text of each file that the call writes and then reads, by its spelling."""
        if self._written is None:
            texts: dict[str, dict[str, None]] = {}
            for access in self._effects.accesses:
                if access.kind == READ and is_known(access.path):
                    node = access.disk.find(access.path, access.cwd)
                    if node.kind == FILE and node.text != UNKNOWN:
                        texts.setdefault(access.path, {})[node.text] = None
            self._written = {path: "\n".join(each) for path, each in texts.items()}
        return self._written

    def changes(self) -> Iterator[Change]:
        """Yield each write and deletion, by whichever tool."""
        for effects in filter(None, (self._effects, self._remote)):
            for access in effects.accesses:
                if access.kind in CHANGES:
                    yield Change(access, is_remote=effects is self._remote)

    def traced(self, is_source: Callable[[CommandLine], bool]) -> list[CommandLine]:
        """Return the commands again, with `trace.MARK` wherever a source's output has gone."""
        from .trace import trace

        values = self._values
        found = trace(self._call, self.project, lambda each: is_source(CommandLine(each, values)))
        return [CommandLine(command, values) for command in found]
