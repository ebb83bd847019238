"""The best path through a sentence's arcs for each length, and the choice among those lengths."""

from typing import NamedTuple

import numpy as np

from native.jit import kernel, step
from native.search.lattice import NEVER, Lattice
from native.simd import LANES, load, maximum, splat, store


class Goals(NamedTuple):
    """What each sentence's path should be. Lengths are sums of the search's `lengths`."""

    shortest: np.ndarray
    longest: np.ndarray
    stretch: bool  # if no path is short enough, take the shortest there is
    thrift: float  # the cost of leaving length unused: this times its square, over `longest`
    aim: np.ndarray  # a sum of `sizes` to stay near...
    pull: float  # ...and the cost of each unit away from it


class Paths(NamedTuple):
    kept: np.ndarray  # for each word of the batch
    length: np.ndarray  # for each sentence; -1 if it has no path
    regret: np.ndarray  # how far its score lies below that of the sentence's best path of any length
    regrets: np.ndarray  # the same for every length up to the longest, sentence after sentence; may be empty


@step
def _forward(arcs: np.ndarray, at: int, size: int, lengths: np.ndarray, first: int, top: int, best: np.ndarray) -> int:
    """best[j * width + length] gets the best score of a path to j, and the row's last entry that for any length."""
    width = (top // LANES + 2) * LANES + 1
    for cell in range(size * width):
        best[cell] = NEVER
    best[0] = best[width - 1] = 0
    reached = 0
    for j in range(1, size):
        own = lengths[first + j - 1] if j < size - 1 else 0
        row, nearest = at + j * size, 0
        while nearest < j and arcs[row + nearest] == NEVER:
            nearest += 1
        for block in range(0, min(reached, top - own) + 1, LANES):
            scores = splat(NEVER)
            for i in range(nearest, j):
                scores = maximum(scores, load(best, i * width + block) + splat(arcs[row + i]))
            store(best, j * width + block + own, scores)
        free = NEVER
        for i in range(nearest, j):
            free = max(free, best[i * width + width - 1] + arcs[row + i])
        best[j * width + width - 1] = free
        reached += own
    return width


@step
def _trace(
    lattice: Lattice, sentence: int, lengths: np.ndarray, best: np.ndarray, width: int, length: int, kept: np.ndarray
) -> None:
    """Mark the best path of this length in `kept`, or no word if the length is -1."""
    first, end = lattice.first[sentence], lattice.end[sentence]
    size = end - first + 2
    for word in range(first, end):
        kept[word] = False
    j = size - 1 if length >= 0 else 0
    while j:
        row, before, top = lattice.offset[sentence] + j * size, 0, NEVER
        for i in range(j):
            score = best[i * width + length] + lattice.arcs[row + i]
            if score > top:
                before, top = i, score
        j = before
        if j:
            kept[first + j - 1] = True
            length -= lengths[first + j - 1]


@kernel
def _search(
    lattice: Lattice, lengths: np.ndarray, sizes: np.ndarray, goals: Goals, best: np.ndarray, paths: Paths
) -> None:
    written = 0
    for sentence in range(len(lattice.first)):
        first, end, at = lattice.first[sentence], lattice.end[sentence], lattice.offset[sentence]
        size, whole = end - first + 2, 0
        for word in range(first, end):
            whole += lengths[word]
        longest = min(goals.longest[sentence], whole)
        top = whole if goals.stretch else longest
        width = _forward(lattice.arcs, at, size, lengths, first, top, best)
        final, free = (size - 1) * width, best[size * width - 1]
        for length in range(longest + 1 if len(paths.regrets) else 0):
            paths.regrets[written] = free - best[final + length]
            written += 1

        chosen, chosen_value = -1, -np.inf
        for length in range(min(goals.shortest[sentence], longest), top + 1):
            if length > longest and chosen >= 0:
                break
            unused = max(longest - length, 0)
            value = best[final + length] - goals.thrift * unused * unused / max(longest, 1)
            if goals.pull and value > chosen_value:
                _trace(lattice, sentence, lengths, best, width, length, paths.kept)
                miss = -goals.aim[sentence]
                for word in range(first, end):
                    miss += sizes[word] * paths.kept[word]
                value -= goals.pull * abs(miss)
            if value > chosen_value:
                chosen, chosen_value = length, value

        paths.length[sentence] = chosen
        paths.regret[sentence] = free - best[final + chosen] if chosen >= 0 else np.inf
        _trace(lattice, sentence, lengths, best, width, chosen, paths.kept)


def viterbi(
    lattice: Lattice, lengths: np.ndarray, sizes: np.ndarray, goals: Goals, kept: np.ndarray, *, survey: bool = False
) -> Paths:
    """Exact for the goals given. Marks each sentence's path in `kept`; with `survey`, also fills `regrets`."""
    sums = np.concatenate(([0], lengths.cumsum()))
    wholes = sums[lattice.end] - sums[lattice.first]
    longest = np.minimum(goals.longest, wholes)
    widths = (wholes if goals.stretch else longest) + 2 * LANES + 1
    best = np.empty(((lattice.end - lattice.first + 2) * widths).max(initial=0), np.float32)
    regrets = np.empty((longest + 1).sum() if survey else 0, np.float32)
    paths = Paths(kept, np.empty(len(wholes), np.int64), np.empty(len(wholes), np.float32), regrets)
    _search(lattice, lengths, sizes, goals, best, paths)
    return paths
