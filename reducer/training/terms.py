"""Fitting the weights of the terms in an arc's score, on sentences that the networks never saw."""

from collections.abc import Sequence

import numpy as np
import torch

from native.search.lattice import empty_lattice
from native.text.sentences import WHOLE_TEXTS
from reducer.model.network import Network
from reducer.model.saved import Model, Terms
from reducer.scoring.junctions import Junctions
from reducer.text.analysis import analyse
from reducer.training.arcs import path_loss
from reducer.training.examples import Example
from reducer.training.loop import length_batches


def fit_terms(model: Model, junctions: Junctions, examples: Sequence[Example], style: float) -> Terms:
    """The weights under which the references are likeliest, scaled so that the network's is 1."""
    networks = {each: Network(model.network, each, 1.0) for each in {example.style for example in examples}}
    terms = [_terms(model, networks[example.style], junctions, example.text) for example in examples]
    batches = [
        (torch.from_numpy(np.stack([terms[k] for k in chosen])), [examples[k].kept for k in chosen])
        for chosen in length_batches([len(each) for each in terms], 64, 1, exact=True)
    ]
    weights = torch.tensor([1.0, 0.0, 0.0, 0.0], requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=20, line_search_fn="strong_wolfe")

    def measure() -> torch.Tensor:
        optimiser.zero_grad()
        losses = [
            len(kept) * path_loss(arcs @ weights, torch.full((len(kept),), arcs.shape[1] - 2), kept)
            for arcs, kept in batches
        ]
        loss = torch.stack(losses).sum() / len(examples)
        loss.backward()
        return loss

    optimiser.step(measure)
    return Terms._make([*(round(weight, 3) for weight in (weights / weights[0]).tolist()), style])


def _terms(model: Model, network: Network, junctions: Junctions, text: str) -> np.ndarray:
    """[i, j, term], in the order of `Terms`."""
    batch = analyse([text], WHOLE_TEXTS)
    size = len(batch.words.key) + 2
    learned, ngrams = (empty_lattice(batch.bounds[:-1], batch.bounds[1:]) for _ in range(2))
    learned.arcs[:] = ngrams.arcs[:] = 0
    network.add_scores(learned, network.features(batch))
    junctions.add_affinities(ngrams, junctions.spell(batch), 1.0)
    significance = np.tile(np.pad(model.topics.significance(batch), 1), (size, 1))
    cuts = np.triu(np.ones((size, size), np.float32), 2)
    return np.stack(
        [learned.arcs.reshape(size, size).T, ngrams.arcs.reshape(size, size).T, significance, cuts], axis=-1
    )
