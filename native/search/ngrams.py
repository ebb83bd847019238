"""The n-gram term of the arc scores."""

from typing import NamedTuple

import numpy as np

from native.jit import kernel
from native.ngram.query import Tables, log_prob
from native.search.lattice import NEVER, Lattice

# No junction counts for more than this many powers of ten against chance, in either direction.
_MOST_SURPRISE = np.float32(3)
# Most cuts have a hazard above this, beside whose cost no junction matters, so theirs are not looked up.
_HOPELESS = np.float32(0.5)


class WordIds(NamedTuple):
    """Words as a model's ids. A word that a model over syllables lacks has several."""

    ids: np.ndarray
    starts: np.ndarray  # each word's first id, then the end


@kernel
def add_likelihoods(
    lattice: Lattice, tables: Tables, word_ids: WordIds, markers: np.ndarray, history: np.ndarray
) -> None:
    """Add log10 P(j | the source's words up to i) to each arc.

    `markers` are the ids of a sentence's start and end, and `history` is room for its ids and those two.
    """
    for sentence in range(len(lattice.first)):
        first, end, at = lattice.first[sentence], lattice.end[sentence], lattice.offset[sentence]
        size, shift = end - first + 2, word_ids.starts[first] - 1
        last = word_ids.starts[end] - shift
        history[0], history[last] = markers[0], markers[1]
        for place in range(1, last):
            history[place] = word_ids.ids[shift + place]
        for j in range(1, size):
            place, rest = word_ids.starts[first + j - 1] - shift, np.float32(0)
            for inner in range(place + 1, word_ids.starts[first + j] - shift if j < size - 1 else 0):
                rest += log_prob(tables, history, place, inner, history[inner])
            for i in range(j):
                if lattice.arcs[at + j * size + i] != NEVER:
                    before = word_ids.starts[first + i] - shift
                    lattice.arcs[at + j * size + i] += (
                        log_prob(tables, history, np.int64(0), before, history[place]) + rest
                    )


@kernel
def add_affinities(lattice: Lattice, tables: Tables, word_ids: WordIds, markers: np.ndarray, weight: float) -> None:
    """Add weight * log10(P(j | i) / P(j)) to each arc that makes a cut."""
    before = np.empty(1, np.int32)
    for sentence in range(len(lattice.first)):
        first, end, at = lattice.first[sentence], lattice.end[sentence], lattice.offset[sentence]
        size = end - first + 2
        for j in range(2, size):
            word = word_ids.ids[word_ids.starts[first + j - 1]] if j < size - 1 else markers[1]
            chance, row = tables.unigrams[word, 0], lattice.arcs[at + j * size :]
            for i in range(j - 1):
                if row[i] != NEVER and lattice.hazards[at + j * size + i] < _HOPELESS:
                    before[0] = word_ids.ids[word_ids.starts[first + i] - 1] if i else markers[0]
                    affinity = log_prob(tables, before, 0, 1, word) - chance
                    row[i] += weight * min(max(affinity, -_MOST_SURPRISE), _MOST_SURPRISE)
