"""Spreading work that releases the GIL over the cores."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_order(
    function: Callable[[Item], Outcome], items: Iterable[Item], threads: int
) -> Generator[Outcome, None, None]:
    """Like `map`, with at most `threads + 1` items under way."""
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2:  # not worth starting a thread
        yield from map(function, first)
        return
    pending: deque[Future[Outcome]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        pending.extend(pool.submit(function, item) for item in first)
        del first
        for item in items:
            pending.append(pool.submit(function, item))
            while len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
