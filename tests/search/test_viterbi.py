from itertools import pairwise, product

import numpy as np
import pytest

from native.search.lattice import empty_lattice
from native.search.sharing import DROPPED, share
from native.search.viterbi import Goals, viterbi
from reducer.search.paths import up_to


def random_problem(seed):
    random = np.random.default_rng(seed)
    bounds = np.concatenate(([0], random.integers(1, 9, 3).cumsum()))
    lattice = empty_lattice(bounds[:-1], bounds[1:])
    lattice.arcs[:] = np.where(random.random(len(lattice.arcs)) < 0.2, -np.inf, random.normal(size=len(lattice.arcs)))
    lattice.hazards[:] = random.random(len(lattice.arcs))
    return random, lattice, random.integers(0, 3 + seed % 2 * 15, bounds[-1])


def every_path(lattice, sentence, lengths):
    """The brute-force twin: each subset's kept flags, length, score and hazard."""
    first, end = lattice.first[sentence], lattice.end[sentence]
    size = end - first + 2
    arcs, hazards = (plane[lattice.offset[sentence] :][: size * size].reshape(size, size) for plane in lattice[3:])
    for kept in product([False, True], repeat=size - 2):
        steps = list(pairwise(np.flatnonzero([True, *kept, True])))
        if (score := sum(float(arcs[j, i]) for i, j in steps)) > -np.inf:
            yield list(kept), int(lengths[first:end] @ kept), score, sum(hazards[j, i] for i, j in steps)


@pytest.mark.parametrize("seed", range(60))
def test_search_finds_the_best_subset(seed):
    random, lattice, lengths = random_problem(seed)
    longest, stretch = random.integers(0, lengths.sum() // 2 + 1, 3), seed % 3 == 0
    found = viterbi(lattice, lengths, up_to(longest, stretch=stretch), np.empty(len(lengths), np.bool_), survey=True)
    regrets = []
    for sentence in range(3):
        paths = list(every_path(lattice, sentence, lengths))
        limit = max(longest[sentence], min((length for _, length, *_ in paths), default=0) if stretch else 0)
        own = slice(lattice.first[sentence], lattice.end[sentence])
        fitting = [path for path in paths if path[1] <= limit]
        kept, length, *_ = max(fitting, key=lambda path: path[2], default=([False] * len(lengths[own]), -1, 0))
        assert (found.kept[own].tolist(), found.length[sentence]) == (kept, length)
        top = max((score for _, _, score, _ in paths), default=np.nan)
        for wanted in range(min(longest[sentence], lengths[own].sum()) + 1):
            regrets.append(top - max((score for _, length, score, _ in paths if length == wanted), default=-np.inf))
    np.testing.assert_allclose(found.regrets, regrets, atol=1e-4)


@pytest.mark.parametrize("seed", range(40))
def test_the_goals_choose_among_each_lengths_best(seed):
    random, lattice, lengths = random_problem(seed)
    aim, most, bonus = random.uniform(0, 9, 3), random.uniform(0, 3, 3), random.normal(size=len(lengths)).astype("f4")
    goals = Goals(np.full(3, 999), aim, np.full(3, -0.2), most, False, 0.5, 7.0)
    found = viterbi(lattice, lengths, goals, np.empty(len(lengths), np.bool_), bonus=bonus)
    for sentence in range(3):
        own, best = slice(lattice.first[sentence], lattice.end[sentence]), {}
        whole = lengths[own].sum()
        for kept, length, score, hazard in every_path(lattice, sentence, lengths):
            costs = 7 * ((length - aim[sentence]) / max(aim[sentence], 1)) ** 2 * max(whole / 32, 1) + 0.2 * length
            costs += 0.5 * (whole - length) ** 2 / max(whole, 1)
            best[length] = max(best.get(length, (-np.inf,)), (score + bonus[own] @ kept - costs, kept, hazard))
        safe = [path for path in best.values() if path[2] <= most[sentence]]
        assert found.kept[own].tolist() == (max(safe)[1] if safe else [True] * len(lengths[own]))


@pytest.mark.parametrize("seed", range(30))
def test_sharing_matches_brute_force(seed):
    random = np.random.default_rng(seed)
    starts = np.concatenate(([0], random.integers(1, 6, 3).cumsum()))
    values = np.where(random.random(starts[-1]) < 0.4, -np.inf, random.normal(size=starts[-1]))
    drops, limit = np.where(random.random(3) < 0.4, -np.inf, random.normal(size=3)), seed % 8

    leans = random.random(3) < 0.4

    def worth(shares):
        if any(leans[k] and shares[k] != DROPPED == shares[k - 1] for k in (1, 2)):
            return -np.inf
        return sum(drops[k] if n == DROPPED else values[starts[k] + n] for k, n in enumerate(shares))

    options = product(*(range(DROPPED, size) for size in np.diff(starts)))
    best = max((shares for shares in options if sum(max(n, 0) for n in shares) <= limit), key=worth)
    found = share(values, starts, drops, leans, limit)
    assert found is None if worth(best) == -np.inf else tuple(found) == best
