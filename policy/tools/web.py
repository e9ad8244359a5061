"""The connections of tools that are given a URL to open."""

from __future__ import annotations

from ...common.json_types import as_object
from ..effects import Connection
from ..hosts.addresses import in_address

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .call import Call

# An MCP tool opens its `url` if its name has one of these. Another may only store it.
_OPENING = ("fetch", "navigate", "goto", "browse", "scrape", "crawl", "download", "request_url")


def connections_of(call: Call) -> list[Connection]:
    url = as_object(call.input.get("ws")).get("url") or call.input.get("url")
    name = call.tool.rpartition("__")[2].lower()
    opens = call.tool == "Monitor" or any(word in name for word in _OPENING)
    if not opens or not isinstance(url, str):
        return []
    # A browser drops tabs and line ends from a URL.
    url = url.replace("\t", "").replace("\n", "").replace("\r", "")
    return [Connection(host) for host in in_address(url)]
