"""The best path through a sentence's arcs for each length, and the choice among those lengths."""

from typing import NamedTuple

import numpy as np

from native.jit import kernel, step
from native.search.lattice import NEVER, Lattice
from native.simd import LANES, load, maximum, splat, store

# Past this length the cost of missing an aim grows in step with the rewards, or a long sentence would become a stub.
_USUAL_LENGTH = 32


class Goals(NamedTuple):
    """What each sentence's path should be. Lengths are sums of the search's `lengths`.

    The choice is exact among the best paths of each length.
    """

    longest: np.ndarray
    aim: np.ndarray  # a length to stay near
    reward: np.ndarray  # for each unit
    hazard: np.ndarray  # the most that it may have; if no path will do, the sentence stays whole
    stretch: bool  # if no path is short enough, take the shortest there is
    slack_cost: float  # of leaving length unused: this times its square, over `longest`
    aim_cost: float  # of missing the aim: this times the square of the miss, as a share of the aim


class Paths(NamedTuple):
    kept: np.ndarray  # for each word of the batch
    length: np.ndarray  # for each sentence; -1 if it has no path
    regret: np.ndarray  # how far its score lies below that of the sentence's best path of any length


@step
def _forward(
    lattice: Lattice, sentence: int, lengths: np.ndarray, bonus: np.ndarray, top: int, best: np.ndarray
) -> int:
    """best[j * width + length] gets the best score of a path to j, and the row's last entry that for any length."""
    arcs, at, first = lattice.arcs, lattice.offset[sentence], lattice.first[sentence]
    size = lattice.end[sentence] - first + 2
    width = (top // LANES + 2) * LANES + 1
    for cell in range(size * width):
        best[cell] = NEVER
    best[0] = best[width - 1] = 0
    reached = 0
    for j in range(1, size):
        own, gain = (lengths[first + j - 1], bonus[first + j - 1]) if j < size - 1 else (0, np.float32(0))
        row, nearest = at + j * size, 0
        while nearest < j and arcs[row + nearest] == NEVER:
            nearest += 1
        for block in range(0, min(reached, top - own) + 1, LANES):
            scores = splat(NEVER)
            for i in range(nearest, j):
                scores = maximum(scores, load(best, i * width + block) + splat(arcs[row + i]))
            store(best, j * width + block + own, scores + splat(gain))
        free = NEVER
        for i in range(nearest, j):
            free = max(free, best[i * width + width - 1] + arcs[row + i])
        best[j * width + width - 1] = free + gain
        reached += own
    return width


@step
def _trace(
    lattice: Lattice, sentence: int, lengths: np.ndarray, best: np.ndarray, width: int, length: int, kept: np.ndarray
) -> float:
    """Mark the best path of this length in `kept`, or no word if the length is -1. Returns its hazard."""
    first, end = lattice.first[sentence], lattice.end[sentence]
    size = end - first + 2
    for word in range(first, end):
        kept[word] = False
    j, hazard = size - 1 if length >= 0 else 0, 0.0
    while j:
        row, before, top = lattice.offset[sentence] + j * size, 0, NEVER
        for i in range(j):
            score = best[i * width + length] + lattice.arcs[row + i]
            if score > top:
                before, top = i, score
        j, hazard = before, hazard + lattice.hazards[row + before]
        if j:
            kept[first + j - 1] = True
            length -= lengths[first + j - 1]
    return hazard


@step
def _choose(goals: Goals, sentence: int, longest: int, top: int, best: np.ndarray, final: int) -> int:
    """The best length, or -1. From `final` on, `best` has the score at each."""
    chosen, chosen_value, aim_cost = -1, -np.inf, goals.aim_cost * max(longest / _USUAL_LENGTH, 1.0)
    for length in range(top + 1):
        if length > longest and chosen >= 0:
            break
        unused = max(longest - length, 0)
        value = best[final + length] - goals.slack_cost * unused * unused / max(longest, 1)
        value += (
            goals.reward[sentence] * length
            - aim_cost * ((length - goals.aim[sentence]) / max(goals.aim[sentence], 1.0)) ** 2
        )
        if value > chosen_value:
            chosen, chosen_value = length, value
    return chosen


@kernel
def _search(
    lattice: Lattice, lengths: np.ndarray, bonus: np.ndarray, goals: Goals, best: np.ndarray, paths: Paths
) -> None:
    for sentence in range(len(lattice.first)):
        first, end = lattice.first[sentence], lattice.end[sentence]
        size, whole = end - first + 2, 0
        for word in range(first, end):
            whole += lengths[word]
        longest = min(goals.longest[sentence], whole)
        top = whole if goals.stretch else longest
        width = _forward(lattice, sentence, lengths, bonus, top, best)
        final, free = (size - 1) * width, best[size * width - 1]
        while True:
            chosen = _choose(goals, sentence, longest, top, best, final)
            if _trace(lattice, sentence, lengths, best, width, chosen, paths.kept) <= goals.hazard[sentence]:
                break
            best[final + chosen] = NEVER
        for word in range(first, end if chosen < 0 and goals.hazard[sentence] < np.inf else first):
            paths.kept[word] = True
        paths.length[sentence] = chosen
        paths.regret[sentence] = free - best[final + chosen] if chosen >= 0 else np.inf


@kernel
def _survey(lattice: Lattice, lengths: np.ndarray, longest: np.ndarray, worth: np.ndarray, room: tuple) -> None:
    (bonus, best, kept, found), cell = room, 0
    for sentence in range(len(lattice.first)):
        first, end = lattice.first[sentence], lattice.end[sentence]
        width = _forward(lattice, sentence, lengths, bonus, longest[sentence], best)
        final = (end - first + 1) * width
        for length in range(longest[sentence] + 1):
            found[0, cell] = np.inf
            if best[final + length] > NEVER:
                found[0, cell] = best[final + width - 1] - best[final + length]
                found[1, cell] = _trace(lattice, sentence, lengths, best, width, length, kept)
                for word in range(first, end):
                    found[2, cell] += worth[word] * kept[word]
            cell += 1


def viterbi(
    lattice: Lattice, lengths: np.ndarray, goals: Goals, kept: np.ndarray, *, bonus: np.ndarray | None = None
) -> Paths:
    """Mark each sentence's path in `kept`. Each word that is kept earns its `bonus`."""
    sums = np.concatenate(([0], lengths.cumsum()))
    wholes = sums[lattice.end] - sums[lattice.first]
    best = _table(lattice, wholes if goals.stretch else np.minimum(goals.longest, wholes))
    paths = Paths(kept, np.empty(len(wholes), np.int64), np.empty(len(wholes), np.float32))
    _search(lattice, lengths, np.zeros(len(kept), np.float32) if bonus is None else bonus, goals, best, paths)
    return paths


def survey(lattice: Lattice, lengths: np.ndarray, longest: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """[regret, hazard, its words' worth; the best path of each length up to the longest, sentence after sentence]."""
    found = np.zeros((3, (longest + 1).sum()))
    room = np.zeros(len(worth), np.float32), _table(lattice, longest), np.empty(len(worth), np.bool_), found
    _survey(lattice, lengths, longest, worth, room)
    return found


def _table(lattice: Lattice, longest: np.ndarray) -> np.ndarray:
    return np.empty(((lattice.end - lattice.first + 2) * (longest + 2 * LANES + 1)).max(initial=0), np.float32)
