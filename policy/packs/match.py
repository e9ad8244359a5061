"""Find the first rule of a scope's packs that a call breaks.

Every call comes here, so a pack's table is loaded only if `index.py` says that it may apply.
"""

from __future__ import annotations

from ..access import CHANGES
from .index import PACKS
from .programs import CARRIERS, is_listed, with_scripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from ..effects import Effects
    from ..project import Project
    from ..tools.call import Call
    from .breach import Breach

REPOSITORY = ".git"


def first_breach(
    entries: Sequence[Mapping[str, Any]], call: Call, effects: Effects, project: Project
) -> Breach | None:
    """Return the first breach of the packs that these `refuse` entries name."""
    commands = list(with_scripts(effects.commands))
    remote = None
    if any(is_listed(command, CARRIERS) for command in commands):
        from .remote import remote_effects

        remote = remote_effects(commands, project)
        commands += with_scripts(remote.commands)
    may_change_repository = _may_change_repository(effects) or remote is not None
    for entry in entries:
        # A scope that a later release accepted may name a pack that this one lacks: that raises.
        programs = PACKS[entry["pack"]][1]
        if (may_change_repository and REPOSITORY in programs) or any(
            is_listed(command, programs) for command in commands
        ):
            from .activity import Activity
            from .breach import breach_of
            from .catalog import Pack

            pack = Pack(entry["pack"])
            activity = Activity(call, project, commands, effects, remote, pack.values)
            if breach := breach_of(entry, pack, activity):
                return breach
    return None


def _may_change_repository(effects: Effects) -> bool:
    changes = (access for access in effects.accesses if access.kind in CHANGES)
    places = (each.disk.real(each.path, each.cwd, follow=each.follow) for each in changes)
    return any(f"/{REPOSITORY}/" in f"{place.lower()}/" for place in places)
