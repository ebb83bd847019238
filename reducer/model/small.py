"""The small network at run time: its vocabulary, and its saved weights arranged for the kernel."""

import numpy as np

from lm.base.store import Arrays
from native.hashing import build_table, find_all
from native.layers.packing import Rounded, aligned, by_unit, pack_rounded
from native.network.head import Vectors
from native.network.recurrent import read_sentences
from native.network.sizes import ARC_WIDTH, EMBEDDING, HIDDEN, LAYERS
from native.text.kinds import SHAPES, TAGS
from reducer.model.network import Network, head_shapes, knows_hazards
from reducer.text.analysis import Batch
from reducer.text.tables import keys_of, unpack_words

_TAG_ROWS = 2  # after the start and the end
_SHAPE_ROWS = _TAG_ROWS + len(TAGS)
_WORD_ROWS = _SHAPE_ROWS + 4 * SHAPES
# The sum of a word's five embeddings is held within so many times the largest entry, which one in 2,000 passes.
_REACH = 3
_RUNS = [f"l{layer}{direction}" for layer in range(LAYERS) for direction in ("", "_reverse")]


class Features:
    """The rows of the embeddings that describe a word: itself, its first and last syllables, its tag and its shape."""

    def __init__(self, words: list[str], syllables: list[str]) -> None:
        self._words, self._syllables = build_table(keys_of(words)), build_table(keys_of(syllables))
        # Each block opens with the row for what it does not know.
        self.unknown = np.cumsum([_WORD_ROWS, len(words) + 1, len(syllables) + 1]).tolist()
        self.count = self.unknown[-1] + len(syllables) + 1

    def __call__(self, batch: Batch) -> np.ndarray:
        rows = np.empty((5, len(batch.words.key)), np.int32)
        rows[0] = find_all(self._words, batch.words.key) + (self.unknown[0] + 1)
        rows[1] = find_all(self._syllables, batch.first_keys) + (self.unknown[1] + 1)
        rows[2] = find_all(self._syllables, batch.last_keys) + (self.unknown[2] + 1)
        rows[3] = batch.tags + _TAG_ROWS
        rows[4] = np.minimum(batch.word_tokens[1:] - batch.word_tokens[:-1] - 1, 3) * SHAPES + batch.words.shape
        rows[4] += _SHAPE_ROWS
        return rows


class SmallNetwork(Network):
    """`arrays` has the vocabulary, and weights named as in `reducer.training.student`."""

    def __init__(self, arrays: Arrays, style: float, scale: float) -> None:
        super().__init__(arrays, style, scale)
        self.features = Features(unpack_words(arrays["words"]), unpack_words(arrays["syllables"]))
        embeddings = aligned(arrays["embeddings.weight"])
        reach = _REACH * np.maximum(np.abs(embeddings).max(axis=0), 1e-20)
        embeddings /= reach
        runs = tuple(_run(arrays, name, reach if name.startswith("l0") else 1) for name in _RUNS)
        self._weights = embeddings, runs, pack_rounded(*self.projection)

    def _fill(self, batch: Batch, first: np.ndarray, end: np.ndarray, vectors: Vectors) -> None:
        read_sentences(self._weights, self.features(batch), first, end, vectors)


def check_network(arrays: Arrays) -> None:
    """Kernels do not check bounds, so arrays from a file must have the sizes that they were compiled for."""
    words, syllables = (len(unpack_words(arrays[name])) + 1 for name in ("words", "syllables"))
    shapes = head_shapes(2 * HIDDEN, ARC_WIDTH, hazards=knows_hazards(arrays))
    shapes["embeddings.weight"] = (_WORD_ROWS + words + 2 * syllables, EMBEDDING)
    for run in _RUNS:
        shapes[f"lstm.weight_ih_{run}"] = (4 * HIDDEN, EMBEDDING if run.startswith("l0") else 2 * HIDDEN)
        shapes[f"lstm.weight_hh_{run}"] = (4 * HIDDEN, HIDDEN)
        shapes[f"lstm.bias_ih_{run}"] = shapes[f"lstm.bias_hh_{run}"] = (4 * HIDDEN,)
    for name, shape in shapes.items():
        if arrays[name].shape != shape:
            raise ValueError(f"{name} has shape {arrays[name].shape}, not {shape}")
        if not np.isfinite(arrays[name]).all():
            raise ValueError(f"{name} holds a value that is not a finite number")


def _run(arrays: Arrays, name: str, reach: np.ndarray | int) -> Rounded:
    """Three gates are halved, since sigmoid(x) = (1 + tanh(x / 2)) / 2."""
    weight = np.hstack([arrays[f"lstm.weight_ih_{name}"] * reach, arrays[f"lstm.weight_hh_{name}"]])
    bias, halves = (
        arrays[f"lstm.bias_ih_{name}"] + arrays[f"lstm.bias_hh_{name}"],
        np.repeat([0.5, 0.5, 1, 0.5], HIDDEN),
    )
    return pack_rounded(*by_unit(weight * halves[:, None], bias * halves))
