from itertools import pairwise, product

import numpy as np
import pytest

from native.search.lattice import empty_lattice
from native.search.slots import SlotCosts, Slots, fill_slots

COSTS = SlotCosts(slack=0.7, overrun=2.0, excess=0.3)


def plain_score(kept, lattice, slots, sentences):
    """What the search should maximise, or minus infinity for a choice that it may not make."""
    total, last_slot = 0.0, slots.number[lattice.first[sentences[0]]] - 1
    for sentence in sentences:
        first, end = lattice.first[sentence], lattice.end[sentence]
        path, size = [first - 1, *(word for word in range(first, end) if kept[word]), end], end - first + 2
        for i, j in pairwise(path):
            total += lattice.arcs[lattice.offset[sentence] + (j - first + 1) * size + i - first + 1]
            step = slots.number[min(j, end - 1)] - last_slot
            if (
                (i < first and slots.number[min(j, end - 1)] != slots.number[first])
                or step > 1
                or (step and (j == end or not (slots.may_open[j] or i == j - 1)))
            ):
                return -np.inf
            last_slot += step
    for number in set(slots.number[lattice.first[sentences[0]] : end].tolist()):
        inside = slots.number == number
        limit = slots.limit[inside][0]
        over = slots.length[inside & kept].sum() - limit
        total -= COSTS.overrun + COSTS.excess * over if over > 0 else COSTS.slack * over**2 / max(limit, 1)
    return total


@pytest.mark.parametrize("seed", range(25))
def test_the_search_finds_the_best_of_every_choice_of_words(seed):
    random, words = np.random.default_rng(seed), 8
    bounds = np.array([0, random.integers(1, words), words, words + random.integers(1, words), 2 * words])
    lattice = empty_lattice(bounds[:-1], bounds[1:])
    lattice.arcs[:] = np.where(random.random(len(lattice.arcs)) < 0.2, -np.inf, random.normal(size=len(lattice.arcs)))
    for offset, size in zip(lattice.offset, np.diff(bounds) + 2, strict=True):
        lattice.arcs[offset + size : offset + size * size : size + 1] = 0  # keeping every word is always allowed
    number = ((random.random(2 * words) < 0.3) | (np.arange(2 * words) % words == 0)).cumsum()
    lengths, limits = random.integers(0, 5, 2 * words), random.integers(0, 8, 2 * words + 1)
    slots, kept = Slots(number, lengths, limits[number], random.random(2 * words) < 0.8), np.empty(2 * words, np.bool_)
    fill_slots(lattice, np.array([0, 2, 2, 4]), slots, COSTS, kept)
    for sentences in [0, 1], [2, 3]:
        choices = (np.array(choice * 2) for choice in product([False, True], repeat=words))
        best = max(plain_score(choice, lattice, slots, sentences) for choice in choices)
        assert plain_score(kept, lattice, slots, sentences) == pytest.approx(best, abs=1e-4)
