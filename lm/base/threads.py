"""Spreading work that releases the GIL over the cores."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from itertools import chain, islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


# Set where the user, or a pool of workers, has already divided the cores.
core_limit: ContextVar[int | None] = ContextVar("core_limit", default=None)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, core_limit.get() or cores)


def map_in_order(
    function: Callable[[Item], Outcome], items: Iterable[Item], threads: int
) -> Generator[Outcome, None, None]:
    """Like `map`, with at most `threads + 1` items under way."""
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2:  # not worth starting a thread
        yield from map(function, first)
        return
    items = chain(iter(first), items)  # which lets go of the two as soon as they are taken
    del first
    with ThreadPoolExecutor(threads) as pool:
        yield from in_order(lambda item: pool.submit(function, item), items, lambda: threads)


def in_order(submit: Callable[[Item], Any], items: Iterable[Item | None], room: Callable[[], int]) -> Iterator[Any]:
    """The results of the futures that `submit` makes, with up to `room()` left under way after each item.

    None is a pause in the input, on which all are finished.
    """
    pending: deque[Any] = deque()
    for item in items:
        if item is not None:
            pending.append(submit(item))
        most = 0 if item is None else room()
        while len(pending) > most:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
