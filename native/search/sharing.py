"""Sharing one limit among several sentences."""

from typing import NamedTuple

import numpy as np

from native.jit import kernel, step

DROPPED = -1


class Menu(NamedTuple):
    """Piece k is worth values[starts[k] + length] at each length up to the next start, and nothing when dropped."""

    values: np.ndarray
    starts: np.ndarray
    tolls: np.ndarray  # what else it takes of the limit, if it stays


@step
def _depth_first(parents: np.ndarray, order: np.ndarray, sizes: np.ndarray, free: np.ndarray) -> None:
    """Order the items so that each is followed by its `sizes` - 1 descendants. `free` ends with the roots' place."""
    for item in range(len(parents) - 1, -1, -1):
        sizes[item] += 1
        sizes[parents[item]] += sizes[item]
    for item in range(len(parents)):
        order[free[parents[item]]], free[item] = item, free[parents[item]] + 1
        free[parents[item]] += sizes[item]


@kernel
def _knapsack(menu: Menu, items: tuple, best: np.ndarray, room: np.ndarray, shares: np.ndarray) -> bool:
    """best[place, limit] is the most that the items from a place in the order on are worth."""
    (pieces, parents, tied), order, sizes, limit = items, room[0], room[1], best.shape[1] - 1
    _depth_first(parents, order, sizes, room[2])
    for place in range(len(pieces) - 1, -1, -1):
        item = order[place]
        start, toll, top = menu.starts[pieces[item]], menu.tolls[pieces[item]], -np.inf
        for left in range(limit + 1):
            best[place, left] = -np.inf if tied[item] else best[place + sizes[item], left]
        for length in range(menu.starts[pieces[item] + 1] - start):
            if menu.values[start + length] > top:
                top = menu.values[start + length]
                for left in range(length + toll, limit + 1):
                    best[place, left] = max(best[place, left], best[place + 1, left - length - toll] + top)
    place, left = 0, limit
    while place < len(pieces) and best[0, limit] > -np.inf:
        item = order[place]
        start, toll = menu.starts[pieces[item]], menu.tolls[pieces[item]]
        for length in range(min(menu.starts[pieces[item] + 1] - start, left - toll + 1)):
            if best[place + 1, left - length - toll] + menu.values[start + length] == best[place, left]:
                shares[item], left = length, left - length - toll
                break
        place += sizes[item] if shares[item] == DROPPED else 1
    return best[0, limit] > -np.inf


def share(menu: Menu, pieces: np.ndarray, parents: np.ndarray, tied: np.ndarray, limit: int) -> np.ndarray | None:
    """The lengths, or DROPPED, with the highest total value within the limit; None if no choice is possible.

    A piece stays only with its parent, which is an earlier place in `pieces`, or -1. If it is `tied`, it stays
    whenever it may.
    """
    shares, room = np.full(len(pieces), DROPPED), np.zeros((3, len(pieces) + 1), np.int64)
    best = np.zeros((len(pieces) + 1, limit + 1))
    return shares if _knapsack(menu, (pieces, parents, tied), best, room, shares) else None
