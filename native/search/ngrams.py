"""The n-gram term of the arc scores."""

from typing import NamedTuple

import numpy as np

from native.jit import kernel
from native.ngram.query import Tables, log_prob
from native.search.lattice import NEVER, Lattice

# No junction counts for more than this many powers of ten against chance, in either direction.
_MOST_SURPRISE = np.float32(3)


class Spelt(NamedTuple):
    """Words as a model's ids. A word that a model over syllables lacks has several."""

    ids: np.ndarray
    starts: np.ndarray  # each word's first id, then the end


@kernel
def add_ngram_scores(
    lattice: Lattice,
    tables: Tables,
    spelt: Spelt,
    markers: tuple[int, int],
    weight: float,
    against_chance: bool,
    history: np.ndarray,
) -> None:
    """Add weight * log10 P(j | the source's words up to i) to each arc; `against_chance` divides by P(j).

    `markers` are the ids of a sentence's start and end, and `history` is room for its ids and those two.
    """
    for sentence in range(len(lattice.first)):
        first, end, at = lattice.first[sentence], lattice.end[sentence], lattice.offset[sentence]
        size, shift = end - first + 2, spelt.starts[first] - 1
        last = spelt.starts[end] - shift
        history[0], history[last] = markers
        for place in range(1, last):
            history[place] = spelt.ids[shift + place]
        for j in range(1, size):
            place = spelt.starts[first + j - 1] - shift
            word, rest = history[place], np.float32(0)
            if not against_chance and j < size - 1:
                for inner in range(place + 1, spelt.starts[first + j] - shift):
                    rest += log_prob(tables, history, place, inner, history[inner])
            for i in range(j):
                if lattice.arcs[at + j * size + i] != NEVER:
                    score = log_prob(tables, history, 0, spelt.starts[first + i] - shift, word) + rest
                    if against_chance:
                        score = min(max(score - tables.unigrams[word, 0], -_MOST_SURPRISE), _MOST_SURPRISE)
                    lattice.arcs[at + j * size + i] += weight * score
