"""The large network at run time. Its arrays are mapped as they lie in their files."""

from functools import partial

import numpy as np

from lm.base.store import Arrays
from lm.base.threads import map_in_order, usable_cores
from native.layers.packing import aligned, empty, new_tile
from native.network.head import Vectors, read_states
from native.network.transformer import Layer, Product, encode, normalise
from reducer.model.network import Network
from reducer.model.subwords import Splitter, Subwords
from reducer.text.analysis import Batch
from reducer.text.tables import unpack_words

PRODUCTS = Layer._fields[:-1]
_WORDS_AT_ONCE = 300  # enough to pay for reading the weights from memory


class LargeNetwork(Network):
    """`arrays` are those of `reducer.training.rounding.to_arrays`."""

    def __init__(self, arrays: Arrays, style: float, scale: float) -> None:
        super().__init__(arrays, style, scale)
        self._arrays, self._positions = arrays, arrays["positions"].astype(np.float32)
        self._split = Splitter(unpack_words(arrays["subwords"]), arrays["subword_scores"].tolist())
        self._layers = [
            Layer._make([*(self._product(name, layer) for name in PRODUCTS), norms])
            for layer, norms in enumerate(arrays["norms"])
        ]

    def _product(self, name: str, layer: int) -> Product:
        return Product._make(self._arrays[f"{name}.{part}"][layer] for part in Product._fields)

    def _fill(self, batch: Batch, first: np.ndarray, end: np.ndarray, vectors: Vectors) -> None:
        groups = np.split(np.arange(len(first)), np.flatnonzero(np.diff(vectors.origins // _WORDS_AT_ONCE)) + 1)
        spell = partial(batch.spellings, restored=True)
        work = ((group, [self._split(spell(first[k], end[k])) for k in group]) for group in groups)
        for _ in map_in_order(partial(self._fill_group, vectors), work, usable_cores()):
            pass

    def _fill_group(self, vectors: Vectors, work: tuple[np.ndarray, list[Subwords]]) -> None:
        (numbers, sentences), arrays = work, self._arrays
        ids = np.array([at for sentence in sentences for word in sentence for at in word])
        counts = np.array([len(word) for sentence in sentences for word in sentence])
        words, starts = np.cumsum([0, *map(len, sentences)]), np.concatenate(([0], counts.cumsum()))
        bounds = starts[words]
        places = np.arange(len(ids)) - bounds[:-1].repeat(np.diff(bounds))
        states = aligned(arrays["embeddings"][ids] * arrays["embedding_units"][ids, None] + self._positions[places])
        normalise(states, arrays["first_norm"])
        encode(self._layers, states, bounds)
        means, tile = np.add.reduceat(states, starts[:-1]) / counts[:, None].astype(np.float32), new_tile()
        room = empty((max(map(len, sentences)), self.head.projection.width))
        for number, top, sentence in zip(numbers, words, sentences, strict=False):
            read_states(self.head, means, top, len(sentence), vectors, number, room, tile)
