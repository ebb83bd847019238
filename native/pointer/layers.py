"""A network's weights, padded, joined and packed for one back end."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from native.pointer.backend import ALIGNMENT, Backend, padded


class Layers:
    """`weights` has the names of the saved model. Ids from `words` on stand for source words.

    Sizes are padded with units whose weights are all zero, and which therefore stay zero. A network without
    coverage gets a zero coverage weight, and one without a pointer a switch that always generates.
    """

    def __init__(self, backend: Backend, weights: Mapping[str, np.ndarray], words: int, shortlist: int | None) -> None:
        rows, embedding = weights["embedding.weight"].shape
        hidden = weights["projection.weight"].shape[1]
        self.backend = backend
        self.words = words
        self.shortlist = min(shortlist or rows, rows)
        self.batch_rows = backend.batch_rows(self.shortlist)
        self.embedding_size = embedding + -embedding % ALIGNMENT
        self.hidden_size = hidden + -hidden % ALIGNMENT
        self.has_coverage = "coverage.weight" in weights

        def spread(array: np.ndarray, axis: int, *sizes: int) -> np.ndarray:
            parts = np.split(array, np.cumsum(sizes)[:-1], axis)
            return np.concatenate([padded(part, ALIGNMENT, axis) for part in parts], axis)

        def affine(weight: np.ndarray, bias: np.ndarray, outputs: list[int], inputs: list[int]) -> Any:
            return backend.pack_affine(spread(spread(weight, 0, *outputs), 1, *inputs), spread(bias, 0, *outputs))

        def lstm(name: str, suffix: str) -> Any:
            weight = np.hstack([weights[f"{name}.weight_ih_{suffix}"], weights[f"{name}.weight_hh_{suffix}"]])
            weight = spread(weight, 1, embedding, hidden).reshape(4, hidden, -1)
            bias = (weights[f"{name}.bias_ih_{suffix}"] + weights[f"{name}.bias_hh_{suffix}"]).reshape(4, hidden)
            return backend.pack_lstm(padded(weight, ALIGNMENT, 1), padded(bias, ALIGNMENT, 1))

        def layer(name: str) -> tuple[np.ndarray, np.ndarray]:
            return weights[f"{name}.weight"], weights[f"{name}.bias"]

        pair = [hidden, hidden]
        zeros = np.zeros(2 * hidden, np.float32)
        self.embedding = backend.upload(padded(weights["embedding.weight"], ALIGNMENT, 1))
        self.encoders = lstm("encoder", "l0"), lstm("encoder", "l0_reverse")
        self.features = affine(weights["features.weight"], zeros, pair, pair)
        self.reduce_h = affine(*layer("reduce_h"), [hidden], pair)
        self.reduce_c = affine(*layer("reduce_c"), [hidden], pair)
        self.decoder = lstm("decoder", "l0")
        self.query = affine(*layer("query"), pair, pair)
        vectors = np.stack([weights["energy.weight"].ravel(), weights.get("coverage.weight", zeros).ravel()])
        self.attention = backend.upload(spread(vectors, 1, *pair))

        # These two take their inputs in the order in which the decoder's state holds them.
        weight, bias = layer("feed")
        self.feed = affine(np.roll(weight, embedding, 1), bias, [embedding], [embedding, *pair])
        weight, bias = layer("readout")
        self.readout = affine(np.roll(weight, -hidden, 1), bias, [hidden], [*pair, hidden])

        always = np.zeros((1, 4 * hidden + embedding), np.float32), np.full(1, 80, np.float32)
        weight, bias = layer("switch") if "switch.weight" in weights else always
        self.switch = affine(weight, bias, [1], [*pair, *pair, embedding])
        weight, bias = layer("projection")
        self.projection = backend.pack_projection(padded(weight, ALIGNMENT, 1), bias, self.shortlist)
