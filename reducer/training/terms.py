"""Fitting the weights of the terms in an arc's score, on sentences that the networks never saw."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from native.search.lattice import Lattice, empty_lattice
from native.search.viterbi import Goals, viterbi
from native.text.sentences import WHOLE_TEXTS
from reducer.budget import Budget
from reducer.methods.deletion import start_arcs
from reducer.methods.junctions import Junctions
from reducer.methods.task import Task
from reducer.model import Model, Terms
from reducer.network import Network
from reducer.text.analysis import analyse, sum_runs
from reducer.training.examples import Example

_RIVALS = 12
_NOISE = 1.5


def fit_terms(model: Model, junctions: Junctions, examples: Sequence[Example], style: float) -> Terms:
    """Logistic regression ranks each reference above rival paths of its length, found by a noisy search."""
    references = [(example.text, kept) for example in examples for kept in example.kept]
    batch = analyse([text for text, _ in references], WHOLE_TEXTS)
    task, gold = Task(batch, Budget(), guarded=False), np.concatenate([kept for _, kept in references])
    network, nothing = Network(model.network, style, 1.0), np.zeros(len(gold))

    lattices = [empty_lattice(batch.bounds[:-1], batch.bounds[1:]) for _ in range(4)]
    for lattice, keep, cut in zip(
        lattices, (nothing, nothing, model.topics.significance(batch), nothing), (0.0, 0.0, 0.0, 1.0), strict=True
    ):
        lattice.arcs[:] = 0
        start_arcs(task, lattice, keep, cut)
    network.add_scores(lattices[0], network.features(batch))
    junctions.add_scores(lattices[1], junctions.spell(batch), 1.0, against_chance=True)

    lengths, random = sum_runs(task.syllables * gold, batch.bounds), np.random.default_rng(0)
    goals = Goals(lengths, lengths, True, 0.0, np.zeros(len(lengths)), 0.0)
    wanted, differences = _path_sums(lattices, gold), []
    for _ in range(_RIVALS):
        noise = _NOISE * random.standard_normal(len(lattices[0].arcs), np.float32)
        noisy = lattices[0]._replace(arcs=lattices[0].arcs + noise)
        rival = viterbi(noisy, task.syllables, task.syllables, goals, np.empty_like(gold)).kept
        differences.append(wanted - _path_sums(lattices, rival))
    rows = np.concatenate(differences)
    rows = rows[np.isfinite(rows).all(axis=1) & rows.any(axis=1)]
    ranker = LogisticRegression(fit_intercept=False).fit(np.vstack([rows, -rows]), np.repeat([1, 0], len(rows)))
    weights = ranker.coef_[0] / ranker.coef_[0, 0]
    return Terms._make([*weights.round(3).tolist(), style])


def _path_sums(lattices: list[Lattice], kept: np.ndarray) -> np.ndarray:
    """[sentence, term] totals along the paths that `kept` marks."""
    sums = []
    for first, end, offset in zip(*lattices[0][:3], strict=True):
        path = np.flatnonzero(np.r_[True, kept[first:end], True])
        arcs = offset + path[1:] * (end - first + 2) + path[:-1]
        sums.append([lattice.arcs[arcs].sum() for lattice in lattices])
    return np.array(sums)
