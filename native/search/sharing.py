"""Sharing one limit among several sentences."""

import numpy as np

from native.jit import kernel

DROPPED = -1


@kernel
def _knapsack(
    values: np.ndarray, starts: np.ndarray, drops: np.ndarray, best: np.ndarray, choices: np.ndarray, shares: np.ndarray
) -> bool:
    limit = len(best) - 1
    for item in range(len(drops)):
        for room in range(limit, -1, -1):
            top, choice = best[room] + drops[item], DROPPED
            for length in range(min(starts[item + 1] - starts[item], room + 1)):
                value = best[room - length] + values[starts[item] + length]
                if value > top:
                    top, choice = value, length
            best[room], choices[item, room] = top, choice
    room = limit
    for item in range(len(drops) - 1, -1, -1):
        shares[item] = choices[item, room]
        room -= max(shares[item], 0)
    return best[limit] > -np.inf


def share(values: np.ndarray, starts: np.ndarray, drops: np.ndarray, limit: int) -> np.ndarray | None:
    """The lengths, or DROPPED, with the highest total value within the limit; None if no choice is possible.

    Sentence k is worth values[starts[k] + length] at each length up to the next start, and drops[k] when dropped.
    """
    shares = np.empty(len(drops), np.int64)
    choices = np.empty((len(drops), limit + 1), np.int16)
    return shares if _knapsack(values, starts, drops, np.zeros(limit + 1), choices, shares) else None
