"""What the two networks have in common: the arc head, and the vectors that feed it."""

from abc import ABC, abstractmethod

import numpy as np

from lm.base.store import Arrays
from native.layers.packing import aligned, empty, pack_affine
from native.network.head import Head, Vectors
from native.network.sizes import DELETED_WEIGHT, GAPS, HAZARDS
from native.simd import LANES
from reducer.text.analysis import Batch
from reducer.text.runs import indices_of_runs

_NO_HAZARD = -60.0


class Network(ABC):
    """The head's weights are named as in `reducer.training.arcs.ArcHead`. Its scores are multiplied by `scale`."""

    def __init__(self, arrays: Arrays, style: float, scale: float) -> None:
        (_, width), (_, inputs) = arrays["head.gap.weight"].shape, arrays["head.keep.weight"].shape
        self.knows_hazards = knows_hazards(arrays)
        if not self.knows_hazards:
            blanks = {name: np.zeros(shape) for name, shape in head_shapes(inputs, width, hazards=True).items()}
            arrays = blanks | arrays | {"head.hazard.bias": np.full(HAZARDS, _NO_HAZARD)}
        arrays = {name: array.astype(np.float64) for name, array in arrays.items() if name.startswith("head.")}
        mixture = scale * np.array([1, style])
        keep, cut = (mixture @ arrays[f"head.{name}.weight"] for name in ("keep", "cut"))
        rows = [arrays["head.ends.weight"], DELETED_WEIGHT * arrays["head.deleted.weight"], keep]
        bias = np.zeros(5 * width + LANES)
        bias[5 * width] = mixture @ arrays["head.keep.bias"]
        self.projection = np.vstack([*rows, np.zeros((LANES - 1, inputs))]), bias
        self.head = Head(
            pack_affine(*self.projection),
            aligned(arrays["head.gap.weight"]),
            aligned(np.vstack([cut, arrays["head.hazard.weight"]])),
            aligned(np.hstack([mixture @ arrays["head.cut.bias"], arrays["head.hazard.bias"]])),
        )

    def read(self, batch: Batch, first: np.ndarray, end: np.ndarray) -> Vectors:
        """Run the network over these runs of words, which are in order. It reads each once for a batch."""
        readings, new = batch.readings.setdefault(self, []), np.ones(len(first), np.bool_)
        for reading in readings:
            new &= _places(reading, first, end) < 0
        if new.any():
            vectors = self._room(first[new], end[new])
            self._fill(batch, first[new], end[new], vectors)
            readings.append((first[new], end[new], vectors))
            if new.all():
                return vectors
        vectors = self._room(first, end)
        for reading in readings:
            at, old = _places(reading, first, end), reading[2]
            sizes = (end - first + 2) * (at >= 0)
            to, whence = indices_of_runs(vectors.origins, sizes), indices_of_runs(old.origins[at], sizes)
            vectors.ends[to], vectors.keep[to] = old.ends[whence], old.keep[whence]
        return vectors

    def _room(self, first: np.ndarray, end: np.ndarray) -> Vectors:
        sizes = end - first + 2
        rows = int(sizes.sum())
        return Vectors(sizes.cumsum() - sizes, empty((rows, 2 * self.head.gaps.shape[1])), empty((rows,)))

    @abstractmethod
    def _fill(self, batch: Batch, first: np.ndarray, end: np.ndarray, vectors: Vectors) -> None: ...


def _places(reading: tuple[np.ndarray, np.ndarray, Vectors], first: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Where each run of words is among those of an earlier reading, or -1."""
    firsts, ends, _ = reading
    at = firsts.searchsorted(first).clip(max=len(firsts) - 1)
    return np.where((firsts[at] == first) & (ends[at] == end), at, -1)


def knows_hazards(arrays: Arrays) -> bool:
    """A network from version 1 of the format does not."""
    return "head.hazard.weight" in arrays


def head_shapes(inputs: int, width: int, *, hazards: bool) -> dict[str, tuple[int, ...]]:
    shapes = {"ends.weight": (4 * width, inputs), "gap.weight": (GAPS, width), "keep.weight": (2, inputs)}
    more = {"deleted.weight": (width, inputs), "hazard.weight": (HAZARDS, width), "hazard.bias": (HAZARDS,)}
    every = shapes | {"keep.bias": (2,), "cut.weight": (2, width), "cut.bias": (2,)} | (more if hazards else {})
    return {f"head.{name}": shape for name, shape in every.items()}
