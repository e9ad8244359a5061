"""Share long work among the machine's cores. Threads cannot share Python's own work."""

import gc
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

from ..common.process import forked_pool, usable_cores

_Result = TypeVar("_Result")

MANY = 1500  # Below this many items, workers cost more than they save.
_MOST_WORKERS = 8
_AT_A_TIME = 250
_work: list[Callable[[int], Any]] = []  # The workers inherit it, as a closure cannot be sent.


@contextmanager
def in_parallel(work: Callable[[int], _Result], count: int) -> Generator[Iterator[_Result]]:
    """Give `work(0)` to `work(count - 1)`, in order. What else `work` changes may be lost."""
    workers = min(usable_cores(), _MOST_WORKERS)
    results = map(work, range(count))
    with ExitStack() as stack:
        if workers > 1 and count >= MANY:
            _work[:] = [work]
            stack.callback(_work.clear)
            gc.freeze()  # A worker's sweep would otherwise copy all that it inherited.
            stack.callback(gc.unfreeze)
            with suppress(OSError, NotImplementedError):  # Some containers allow no workers.
                pool = stack.enter_context(forked_pool(workers))
                results = pool.map(_do, range(count), chunksize=_AT_A_TIME)
        yield results


def _do(place: int) -> Any:
    return _work[0](place)
