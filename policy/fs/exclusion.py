"""Rewrite a refused search or copy so that it leaves out the paths that it may not reach."""

from __future__ import annotations

import shlex

from .paths import last_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..access import Exclusion


def leaving_out(exclusion: Exclusion, found: Iterable[tuple[str, bool]]) -> str:
    """The same call without `found`, which holds (relative path, is a folder) pairs."""
    distinct = dict.fromkeys(_words_for(exclusion, *each) for each in found)
    added = [word for group in distinct for word in group]
    words, at = exclusion.words, exclusion.at
    if at is None:
        at = words.index("--") if "--" in words else len(words)
    words = [*words[:at], *exclusion.first, *added, *words[at:]]
    if exclusion.tool:
        return f'the same {exclusion.tool} with glob "{" ".join(words)}"'
    return shlex.join(words)


def _words_for(exclusion: Exclusion, relative: str, is_folder: bool) -> tuple[str, ...]:
    templates = exclusion.folder if is_folder else exclusion.file
    name, path = last_name(relative), exclusion.under + relative
    return tuple(template.format(name=name, path=path) for template in templates)
