"""The large network at run time. Its arrays are mapped as they lie in their files."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, pairwise
from typing import Any

import numpy as np

from lm.base.store import Arrays
from lm.base.threads import map_in_order, usable_cores
from native.network.head import Vectors
from native.network.transformer import Group, Layer, Product, Transformer, Weights
from reducer.model.devices import Placed
from reducer.model.network import Network
from reducer.model.subwords import POSITIONS, Splitter, Subwords
from reducer.text.analysis import Batch
from reducer.text.tables import unpack_words

PRODUCTS = Layer._fields[:-1]
TRIAL_WORDS = 2, 45, 9, 30  # more subwords than one block of a product has rows
_SUBWORDS_AT_ONCE = 400  # enough to pay a core for reading the weights from memory
_WORDS_PER_SECOND = 4000  # on one core


class LargeNetwork(Network):
    """`arrays` are those of `reducer.training.rounding.to_arrays`. Either device gives the same vectors."""

    def __init__(self, arrays: Arrays, style: float, scale: float, device: str = "cpu") -> None:
        super().__init__(arrays, style, scale)
        self._split = Splitter(unpack_words(arrays["subwords"]), arrays["subword_scores"].tolist())
        layers = [
            Layer._make([*(_product(arrays, name, layer) for name in PRODUCTS), norms])
            for layer, norms in enumerate(arrays["norms"])
        ]
        embeddings = arrays["embeddings"], arrays["embedding_units"], arrays["positions"].astype(np.float32)
        self.weights = weights = Weights(embeddings, arrays["first_norm"], layers, self.head)
        self._transformer = Placed(device, partial(_build, weights), partial(_agree, weights))

    def _fill(self, batch: Batch, first: np.ndarray, end: np.ndarray, vectors: Vectors) -> None:
        spans = zip(first.tolist(), end.tolist(), strict=True)
        whole = pack([self._split(batch.spellings(*span, restored=True)) for span in spans])

        def fill(transformer: Any) -> None:
            on_cpu = transformer is self._transformer.cpu
            parts = _parts(whole, vectors, _SUBWORDS_AT_ONCE if on_cpu else transformer.MOST_SUBWORDS - POSITIONS)
            if on_cpu:
                list(map_in_order(lambda part: transformer.fill(*part), parts, usable_cores()))
            else:
                for part in parts:
                    transformer.fill(*part)

        self._transformer.run(fill, len(vectors.keep) / _WORDS_PER_SECOND)


def pack(sentences: Sequence[Subwords]) -> Group:
    words = list(chain.from_iterable(sentences))
    starts, bounds = (np.cumsum(np.fromiter(chain([0], map(len, runs)), np.int64)) for runs in (words, sentences))
    return Group(np.fromiter(chain.from_iterable(words), np.int64), starts, bounds)


def _parts(whole: Group, vectors: Vectors, subwords: int) -> Iterator[tuple[Group, Vectors]]:
    """Runs of sentences, each of which ends with the sentence that passes a multiple of `subwords`."""
    cuts = np.flatnonzero(np.diff(whole.bounds[:-1] // subwords)) + 1
    for first, end in pairwise([0, *cuts, len(whole.words) - 1]):
        top, bottom = whole.words[[first, end]]
        starts, words = whole.starts[top : bottom + 1], whole.words[first : end + 1] - top
        group = Group(whole.ids[starts[0] : starts[-1]], starts - starts[0], words)
        yield group, Vectors(words[:-1], vectors.ends[top:bottom], vectors.keep[top:bottom])


def _product(arrays: Arrays, name: str, layer: int) -> Product:
    return Product._make(arrays[f"{name}.{part}"][layer] for part in Product._fields)


def _build(weights: Weights, device: str) -> Any:
    if device == "cpu":
        return Transformer(weights)
    from native.cuda import transformer

    return transformer.Transformer(weights)


def _agree(weights: Weights, cpu: Any, gpu: Any) -> bool:
    random, subwords = np.random.default_rng(0), len(weights.embeddings[0])
    group = pack([[random.integers(subwords, size=1 + at % 3).tolist() for at in range(size)] for size in TRIAL_WORDS])
    return all(map(np.array_equal, *(vectors_of(each, group, weights) for each in (cpu, gpu))))


def vectors_of(transformer: Any, group: Group, weights: Weights) -> Vectors:
    rows, width = group.words[-1], 2 * weights.head.gaps.shape[1]
    vectors = Vectors(group.words[:-1], np.empty((rows, width), np.float32), np.empty(rows, np.float32))
    transformer.fill(group, vectors)
    return vectors
