"""Estimate a cost from tokens, for a client that has not said what it spent.

The client states its cost when a turn or the process ends, so a killed one never does.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from ...common.json_types import as_count, as_object, as_string

# US dollars for a million input tokens. The first row that a model's name holds counts. They are
# the highest list price in each family, and an unknown model gets the highest of all.
_INPUT_PRICES = (
    *(("haiku", 1), ("sonnet", 3), ("3-opus", 15), ("opus-4-1", 15), ("opus-4-20", 15)),
    *(("opus", 5), ("", 15)),
)
# What each kind of token costs, in input tokens.
_WEIGHTS = {
    "input_tokens": 1,
    "output_tokens": 5,
    "cache_creation_input_tokens": 2,
    "cache_read_input_tokens": 0.1,
}


def estimated_cost(records: Iterable[Mapping[str, Any]]) -> float:
    """Price the replies among a stream's or a transcript's records. One reply may have several."""
    costs: dict[str, float] = {}
    for record in records:
        reply = as_object(record.get("message"))
        usage, model = as_object(reply.get("usage")), as_string(reply.get("model"))
        price = next(price for family, price in _INPUT_PRICES if family in model)
        tokens = sum((as_count(usage.get(kind)) or 0) * weight for kind, weight in _WEIGHTS.items())
        name = as_string(reply.get("id"))
        costs[name] = max(costs.get(name, 0.0), tokens * price / 1e6)
    return sum(costs.values())
