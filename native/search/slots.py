"""The best paths through sentences whose words lie in slots, such as subtitles' cues, each with a limit of its own.

A sentence may cross slots and a slot may hold several sentences, so a whole passage is one search. Its state is a
position and the length used in that position's slot, which starts again at each new slot. Every length past the
limit is one state, since from there each unit costs the same.
"""

from typing import NamedTuple

import numpy as np

from native.jit import kernel, step
from native.search.lattice import NEVER, Lattice


class Slots(NamedTuple):
    """An entry for each word of the batch."""

    number: np.ndarray  # rises by one from a slot to the next
    length: np.ndarray  # of the word
    limit: np.ndarray  # of its slot
    may_open: np.ndarray  # whether a cut may leave this word first in its slot


class SlotCosts(NamedTuple):
    slack: float  # of leaving length unused: this times its square, over the limit
    overrun: float  # of passing a limit at all...
    excess: float  # ...and of each unit past it


@step
def _extend(best: np.ndarray, before: np.ndarray, at: tuple, score: float, own: int, limit: int, excess: float) -> None:
    """Offer `node` a path through `source`, which is at `length` and counts as having `used` so much of the slot."""
    node, source, length, used = at
    reached = min(used + own, limit + 1)
    score -= excess * (own if used > limit else max(used + own - limit, 0))
    if score > best[node, reached]:
        best[node, reached], before[node, reached, 0], before[node, reached, 1] = score, source, length


@step
def _leave(scores: np.ndarray, limit: int, costs: SlotCosts) -> tuple:
    """The best score with which a slot can end here, and the length that gives it."""
    top, chosen = -np.inf, 0
    for length in range(min(len(scores), limit + 2)):
        cost = costs.overrun if length > limit else costs.slack * (limit - length) ** 2 / max(limit, 1)
        if scores[length] - cost > top:
            top, chosen = scores[length] - cost, length
    return top, chosen


@kernel
def fill_slots(lattice: Lattice, passages: np.ndarray, slots: Slots, costs: SlotCosts, kept: np.ndarray) -> None:
    """Mark the best words in `kept`; a sentence keeps some in each of its slots.

    `passages` has each one's first sentence, then the end.
    """
    for passage in range(len(passages) - 1):
        opening, closing = passages[passage], passages[passage + 1]
        if opening == closing:
            continue
        width = 0
        for word in range(lattice.first[opening], lattice.end[closing - 1]):
            width = max(width, slots.limit[word] + 2)
        # A node is the passage's start, a word, or a sentence's end, which is also the next one's start.
        count = lattice.end[closing - 1] - lattice.first[opening] + closing - opening + 1
        best, before = np.empty((count, width), np.float32), np.empty((count, width, 2), np.int32)
        exits = np.zeros(count)
        exit_length, slot_of, word_of = np.empty((3, count), np.int64)
        slot_of[0], node = slots.number[lattice.first[opening]] - 1, 0
        for sentence in range(opening, closing):
            first, start = lattice.first[sentence], node
            size = lattice.end[sentence] - first + 2
            for j in range(1, size):
                node, word, is_end = start + j, first + min(j, size - 2) - 1, j == size - 1
                own, limit = 0 if is_end else slots.length[word], slots.limit[word]
                slot_of[node], word_of[node] = slots.number[word], -1 if is_end else word
                for length in range(width):
                    best[node, length] = NEVER
                for i in range(j):
                    arc, source = np.float64(lattice.arcs[lattice.offset[sentence] + j * size + i]), start + i
                    if arc == NEVER or (i == 0 and slot_of[node] != slots.number[first]):
                        continue
                    if slot_of[source] == slot_of[node]:
                        for length in range(limit + 2):
                            at = node, source, length, length
                            _extend(best, before, at, best[source, length] + arc, own, limit, costs.excess)
                    elif slot_of[source] + 1 == slot_of[node] and not is_end and (slots.may_open[word] or i == j - 1):
                        at = node, source, exit_length[source], 0
                        _extend(best, before, at, exits[source] + arc, own, limit, costs.excess)
                exits[node], exit_length[node] = _leave(best[node], limit, costs)

        for word in range(lattice.first[opening], lattice.end[closing - 1]):
            kept[word] = exits[node] == -np.inf  # scores that are not numbers leave no path
        length = exit_length[node]
        while node and exits[node] > -np.inf:
            if word_of[node] >= 0:
                kept[word_of[node]] = True
            node, length = before[node, length, 0], before[node, length, 1]
