"""The arcs of several sentences in one array.

A sentence of n words has positions 0 (the start), 1 to n, and n + 1 (the end). The arc from i to j keeps j straight
after i, and its score is arcs[offset + j * (n + 2) + i]. Minus infinity forbids it.
"""

from typing import NamedTuple

import numpy as np

from native.jit import kernel

NEVER = np.float32(-np.inf)


class Lattice(NamedTuple):
    first: np.ndarray  # each sentence's first word in the batch
    end: np.ndarray
    offset: np.ndarray
    arcs: np.ndarray
    hazards: np.ndarray  # of each arc: a path is sound with probability exp(-their sum)


def empty_lattice(first: np.ndarray, end: np.ndarray) -> Lattice:
    sizes = (end - first + 2) ** 2
    ends = sizes.cumsum()
    count = ends[-1] if len(ends) else 0
    return Lattice(first, end, ends - sizes, np.empty(count, np.float32), np.zeros(count, np.float32))


def requiring(lattice: Lattice, words: np.ndarray) -> Lattice:
    """A copy without the arcs that pass over any of the batch's words that are marked."""
    copy = lattice._replace(arcs=lattice.arcs.copy())
    require(copy, words)
    return copy


@kernel
def require(lattice: Lattice, words: np.ndarray) -> None:
    for sentence in range(len(lattice.first)):
        first, last = lattice.first[sentence], 0
        size = lattice.end[sentence] - first + 2
        for j in range(2, size):
            last = j - 1 if words[first + j - 2] else last
            for i in range(last):
                lattice.arcs[lattice.offset[sentence] + j * size + i] = NEVER
