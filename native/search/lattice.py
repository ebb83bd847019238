"""The arcs of several sentences in one array.

A sentence of n words has positions 0 (the start), 1 to n, and n + 1 (the end). The arc from i to j keeps j straight
after i, and its score is arcs[offset + j * (n + 2) + i]. Minus infinity forbids it.
"""

from typing import NamedTuple

import numpy as np

NEVER = np.float32(-np.inf)


class Lattice(NamedTuple):
    first: np.ndarray  # each sentence's first word in the batch
    end: np.ndarray
    offset: np.ndarray
    arcs: np.ndarray


def empty_lattice(first: np.ndarray, end: np.ndarray) -> Lattice:
    sizes = (end - first + 2) ** 2
    ends = sizes.cumsum()
    return Lattice(first, end, ends - sizes, np.empty(ends[-1] if len(ends) else 0, np.float32))


def require_word(lattice: Lattice, sentence: int, word: int) -> None:
    """Forbid the arcs that pass over a word of the batch."""
    size, place = lattice.end[sentence] - lattice.first[sentence] + 2, word - lattice.first[sentence] + 1
    lattice.arcs[lattice.offset[sentence] :][: size * size].reshape(size, size)[place + 1 :, :place] = NEVER
