"""Sharing one limit among several sentences."""

import numpy as np

from native.jit import kernel

DROPPED = -1


@kernel
def _knapsack(items: tuple, best: np.ndarray, choices: np.ndarray, shares: np.ndarray) -> bool:
    """best[whether the last item stayed, room]. choices[item, room] has its best length, and what came before."""
    (values, starts, drops, leans), limit = items, best.shape[1] - 1
    for item in range(len(drops)):
        for room in range(limit, -1, -1):
            top, choice, before = -np.inf, DROPPED, 0
            for stayed in range(leans[item], 2):
                for length in range(min(starts[item + 1] - starts[item], room + 1)):
                    value = best[stayed, room - length] + values[starts[item] + length]
                    if value > top:
                        top, choice, before = value, length, stayed
            before_drop = 1 if best[1, room] >= best[0, room] else 0
            choices[item, room, 0], choices[item, room, 1], choices[item, room, 2] = before_drop, before, choice
            best[0, room], best[1, room] = best[before_drop, room] + drops[item], top
    room, stayed = limit, 1 if best[1, limit] > best[0, limit] else 0
    for item in range(len(drops) - 1, -1, -1):
        shares[item] = choices[item, room, 2] if stayed else DROPPED
        room, stayed = room - max(shares[item], 0), choices[item, room, stayed]
    return max(best[0, limit], best[1, limit]) > -np.inf


def share(
    values: np.ndarray, starts: np.ndarray, drops: np.ndarray, leans: np.ndarray, limit: int
) -> np.ndarray | None:
    """The lengths, or DROPPED, with the highest total value within the limit; None if no choice is possible.

    Sentence k is worth values[starts[k] + length] at each length up to the next start, and drops[k] when dropped.
    If it `leans` on the one before, it stays only with that one.
    """
    shares, choices = np.empty(len(drops), np.int64), np.empty((len(drops), limit + 1, 3), np.int16)
    items = values, starts, drops, leans.astype(np.int64)
    return shares if _knapsack(items, np.zeros((2, limit + 1)), choices, shares) else None
