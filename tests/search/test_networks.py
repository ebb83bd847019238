"""Both networks' kernels, against plain numpy."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.special import erf, expit, softmax

from native.network.head import add_arcs
from native.network.sizes import GAPS, HIDDEN
from native.search.lattice import empty_lattice
from native.text.sentences import WHOLE_TEXTS
from reducer.model.large import LargeNetwork
from reducer.model.saved import LargeModel, Model
from reducer.model.small import SmallNetwork
from reducer.model.subwords import END, POSITIONS, START, UNKNOWN, Splitter
from reducer.scoring.hazards import Hazards
from reducer.text.analysis import analyse
from reducer.text.tables import unpack_words


def plain_lstm(weights, run, inputs):
    state = cell = np.zeros(HIDDEN)
    for vector in inputs:
        gates = weights[f"lstm.weight_ih_{run}"] @ vector + weights[f"lstm.weight_hh_{run}"] @ state
        gates += weights[f"lstm.bias_ih_{run}"] + weights[f"lstm.bias_hh_{run}"]
        admit, forget, content, show = np.split(gates, 4)
        cell = cell * expit(forget) + np.tanh(content) * expit(admit)
        state = np.tanh(cell) * expit(show)
        yield state


def small_states(weights, network, batch, first, end):
    table = weights["embeddings.weight"].astype(np.float64)
    states = np.vstack([table[0], table[network.features(batch)[:, first:end]].sum(0), table[1]])
    for run in ("l0", "l1"):
        backward = list(plain_lstm(weights, f"{run}_reverse", states[::-1]))[::-1]
        states = np.hstack([list(plain_lstm(weights, run, states)), backward])
    return states


def large_states(weights, network, batch, first, end):
    """With the rounded weights, and nothing else rounded."""

    def linear(name, layer, x):
        (scale, shift), (units, _, bias) = weights[f"{name}.inputs"][layer], weights[f"{name}.outputs"][layer]
        rows = np.ascontiguousarray(weights[f"{name}.panels"][layer].transpose(0, 2, 1)).view(np.int8)
        return (x * scale + shift) @ rows.reshape(len(units), -1).T.astype(np.float32) * units + bias

    def norm(x, parts):
        return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5) * parts[0] + parts[1]

    words = Splitter(unpack_words(weights["subwords"]), weights["subword_scores"])(batch.spellings(first, end))
    ids = np.concatenate(words)
    x = weights["embeddings"][ids] * weights["embedding_units"][ids, None] + weights["positions"][: len(ids)]
    x = norm(x, weights["first_norm"])
    for layer, norms in enumerate(weights["norms"]):
        queries, keys, values = linear("attend", layer, x).reshape(len(x), 3, -1, 64).transpose(1, 2, 0, 3)
        attended = np.hstack(softmax(queries @ keys.transpose(0, 2, 1), axis=-1) @ values)
        x = norm(x + linear("merge", layer, attended), norms[0])
        wide = linear("widen", layer, x)
        x = norm(x + linear("narrow", layer, wide * (1 + erf(wide / 2**0.5)) / 2), norms[1])
    return np.array([x[start:stop].mean(0) for start, stop in pairwise(np.cumsum([0, *map(len, words)]))])


def plain_arcs(weights, states, style):
    """[i, j]: the score, and the three hazards."""
    a, b, c, d = np.split(states @ weights["head.ends.weight"].T, 4, axis=1)
    deleted, arcs = 0.15 * states @ weights["head.deleted.weight"].T, np.zeros((len(states), len(states), 4))
    for i, j in combinations(range(len(states)), 2):
        score = weights["head.keep.weight"] @ states[j] + weights["head.keep.bias"]
        if j > i + 1:
            gap = weights["head.gap.weight"][min(j - i, GAPS - 1)]
            hidden = np.maximum(a[i] + b[i + 1] + c[j - 1] + d[j] + gap + deleted[i + 1 : j].sum(0), 0)
            score += weights["head.cut.weight"] @ hidden + weights["head.cut.bias"]
            arcs[i, j, 1:] = np.logaddexp(0, weights["head.hazard.weight"] @ hidden + weights["head.hazard.bias"])
        arcs[i, j, 0] = score[0] + style * score[1]
    return arcs


@pytest.mark.parametrize(
    ("model", "kind", "plain_states", "error"),
    [(Model, SmallNetwork, small_states, 0.01), (LargeModel, LargeNetwork, large_states, 0.05)],
)
def test_a_network_matches_its_plain_twin(sentences, model, kind, plain_states, error):
    texts = [*sentences[::200], "Mưa", " ".join(sentences[:3])]  # the last has more subwords than a tile has columns
    weights, batch = model.load().network, analyse(texts, WHOLE_TEXTS)
    network, lattice = kind(weights, 0.3, 1.0), empty_lattice(batch.bounds[:-1], batch.bounds[1:])
    lattice.arcs[:], vectors = 0, network.read(batch, lattice.first, lattice.end)
    add_arcs(lattice, network.head, vectors, 2.0, 0.5)
    kept = np.random.default_rng(0).random(batch.bounds[-1]) < 0.6
    doubts = Hazards(network.head, vectors, lattice.first, lattice.end).of(kept)
    for first, end, offset, doubt in zip(*lattice[:3], doubts, strict=True):
        wanted, size = plain_arcs(weights, plain_states(weights, network, batch, first, end), 0.3), end - first + 2
        arcs, hazards = (plane[offset:][: size * size].reshape(size, size).T for plane in lattice[3:])
        for found, mixture in (arcs, [1, -2, -2, -0.5]), (hazards, [0, 1, 1, 0]):
            assert np.abs(found - wanted @ mixture).mean() <= error * (np.abs(wanted @ mixture).mean() + 1)
        path = np.flatnonzero([True, *kept[first:end], True])
        along = hazards[path[:-1], path[1:]]
        assert doubt["hazard"] == pytest.approx(along.sum(), abs=1e-3)
        if along.any():
            assert (doubt["first"], doubt["end"] + 1) == tuple(first + path[along.argmax() :][:2])


def test_subwords_are_the_likeliest_split_of_a_standard_spelling():
    split = Splitter(["", "", "", "", "▁hòa", "▁h", "òa", "▁", "a", "▁quý"], [0, 0, 0, 0, -5, -2, -2, -1, -1, -1])
    assert split(["hoà", "ho\u0300\u00ada", "quý a", "x"]) == [[START], [5, 6], [5, 6], [9, 7, 8], [7, UNKNOWN], [END]]
    assert sum(map(len, split(["aaaaaaaaaaaa"] * 200))) <= POSITIONS
