"""The best paths through sentences whose words lie in slots, such as subtitles' cues, each with a limit of its own.

A sentence may cross slots and a slot may hold several sentences, so a whole passage is one search. Its state is a
position and the length used in that position's slot, which starts again at each new slot.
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


class Costs(NamedTuple):
    thrift: float  # of leaving length unused: this times its square, over the limit
    miss: float  # of passing a limit at all...
    excess: float  # ...and of each unit past it


@step
def _leave(scores: np.ndarray, limit: int, costs: Costs) -> tuple:
    """The best score with which a slot can end here, and the length that gives it."""
    top, chosen = -np.inf, 0
    for length in range(len(scores)):
        over = length - limit
        cost = costs.miss + costs.excess * over if over > 0 else costs.thrift * over * over / max(limit, 1)
        if scores[length] - cost > top:
            top, chosen = scores[length] - cost, length
    return top, chosen


@kernel
def fill_slots(lattice: Lattice, passages: np.ndarray, slots: Slots, costs: Costs, kept: np.ndarray) -> None:
    """Mark the best words in `kept`; a sentence keeps some in each of its slots.

    `passages` has each one's first sentence, then the end."""
    for passage in range(len(passages) - 1):
        opening, closing = passages[passage], passages[passage + 1]
        if opening == closing:
            continue
        width = used = 0
        for word in range(lattice.first[opening], lattice.end[closing - 1]):
            used = used * (slots.number[word] == slots.number[word - 1]) + slots.length[word]
            width = max(width, used)
        # A node is the passage's start, a word, or a sentence's end, which is also the next one's start.
        count = lattice.end[closing - 1] - lattice.first[opening] + closing - opening + 1
        best, before = np.empty((count, width + 1), np.float32), np.empty((count, width + 1), np.int32)
        exits = np.zeros(count)
        exit_length, slot_of, word_of = np.empty((3, count), np.int64)
        slot_of[0], node = slots.number[lattice.first[opening]] - 1, 0
        for sentence in range(opening, closing):
            first, start = lattice.first[sentence], node
            size = lattice.end[sentence] - first + 2
            for j in range(1, size):
                node, word, is_end = start + j, first + min(j, size - 2) - 1, j == size - 1
                own = 0 if is_end else slots.length[word]
                slot_of[node], word_of[node] = slots.number[word], -1 if is_end else word
                for length in range(width + 1):
                    best[node, length] = NEVER
                for i in range(j):
                    arc, source = lattice.arcs[lattice.offset[sentence] + j * size + i], start + i
                    if arc == NEVER or (i == 0 and slot_of[node] != slots.number[first]):
                        continue
                    if slot_of[source] == slot_of[node]:
                        for length in range(own, width + 1):
                            if best[source, length - own] + arc > best[node, length]:
                                best[node, length], before[node, length] = best[source, length - own] + arc, source
                    opens = slot_of[source] + 1 == slot_of[node] and not is_end and (slots.may_open[word] or i == j - 1)
                    if opens and exits[source] + arc > best[node, own]:
                        best[node, own], before[node, own] = exits[source] + arc, source
                exits[node], exit_length[node] = _leave(best[node], slots.limit[word], costs)

        for word in range(lattice.first[opening], lattice.end[closing - 1]):
            kept[word] = exits[node] == -np.inf  # scores that are not numbers leave no path
        length = exit_length[node]
        while node and exits[node] > -np.inf:
            source = before[node, length]
            if word_of[node] >= 0:
                kept[word_of[node]] = True
                length -= slots.length[word_of[node]]
            node, length = source, length if slot_of[source] == slot_of[node] else exit_length[source]
