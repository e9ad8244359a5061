"""DirectoryAdded: a person has typed `/add-dir`."""

from __future__ import annotations

from ..session.grants.added_folders import grant_folder
from .event import Event, reply


def directory_added(event: Event) -> None:
    if said := grant_folder(event.project, event.agent, event.read()):
        reply({"systemMessage": said})
