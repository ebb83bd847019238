from itertools import pairwise, product

import numpy as np
import pytest

from native.search.lattice import empty_lattice
from native.search.sharing import DROPPED, Menu, share
from native.search.viterbi import Goals, survey, viterbi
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
    found = viterbi(lattice, lengths, up_to(longest, stretch=stretch), np.empty(len(lengths), np.bool_))
    surveyed, worth = [], random.random(len(lengths), np.float32)
    for sentence in range(3):
        paths = list(every_path(lattice, sentence, lengths))
        limit = max(longest[sentence], min((length for _, length, *_ in paths), default=0) if stretch else 0)
        own = slice(lattice.first[sentence], lattice.end[sentence])
        fitting = [path for path in paths if path[1] <= limit]
        kept, length, *_ = max(fitting, key=lambda path: path[2], default=([False] * len(lengths[own]), -1, 0))
        assert (found.kept[own].tolist(), found.length[sentence]) == (kept, length)
        top = max((score for _, _, score, _ in paths), default=np.nan)
        for wanted in range(longest[sentence] + 1):
            best = max((path for path in paths if path[1] == wanted), key=lambda path: path[2], default=None)
            surveyed.append((top - best[2], best[3], worth[own] @ best[0]) if best else (np.inf, 0, 0))
    np.testing.assert_allclose(survey(lattice, lengths, longest, worth).T, surveyed, atol=1e-4)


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
    starts = np.concatenate(([0], random.integers(1, 6, 4).cumsum()))
    values = np.where(random.random(starts[-1]) < 0.4, -np.inf, random.normal(1, size=starts[-1]))
    tolls, limit = random.integers(0, 2, 4), seed % 11
    parents = np.array([random.integers(-1, k) for k in range(4)])
    tied = random.random(4) < 0.3

    def worth(shares):
        stays = [n != DROPPED for n in shares] + [True]
        if any(stays[k] > stays[parents[k]] or (tied[k] and stays[k] < stays[parents[k]]) for k in range(4)):
            return -np.inf
        return sum(values[starts[k] + n] for k, n in enumerate(shares) if n != DROPPED)

    options = product(*(range(DROPPED, size) for size in np.diff(starts)))
    fitting = (shares for shares in options if sum(n + tolls[k] for k, n in enumerate(shares) if n >= 0) <= limit)
    best, found = max(fitting, key=worth), share(Menu(values, starts, tolls), np.arange(4), parents, tied, limit)
    assert found is None if worth(best) == -np.inf else tuple(found) == best
