"""A pointer network's place for `--device`, and the trial that a GPU must pass."""

from importlib import import_module
from typing import cast

import numpy as np

from native.pointer.backend import Backend
from native.pointer.layers import Layers
from native.pointer.network import ForwardPass
from reducer.model.devices import Placed
from reducer.pointer.model import PointerModel

# With this beam, they are more rows than one block of a product has.
TRIAL_LENGTHS, _BEAM = range(40, 0, -1), 4
_TOLERANCE = 2e-3
_PRODUCTS_PER_SECOND = 1.5e11


def choose_backend(device: str) -> Backend:
    return cast(Backend, import_module(f"native.pointer.{device}.backend"))


def placed(model: PointerModel, device: str, shortlist: int | None) -> Placed[Layers]:
    def build(where: str) -> Layers:
        return Layers(choose_backend(where), model.weights, len(model.vocabulary), shortlist)

    return Placed(device, build, _agree)


def cpu_seconds(layers: Layers, steps: float) -> float:
    """Roughly what one core takes for so many steps of a hypothesis."""
    return steps * layers.hidden_size * (layers.shortlist + 60 * layers.hidden_size) / _PRODUCTS_PER_SECOND


def _agree(cpu: Layers, gpu: Layers) -> bool:
    """The two sum in different orders, so words that are nearly tied may change places."""
    (ids, values), (gpu_ids, gpu_values) = _trial(cpu), _trial(gpu)
    close = np.isclose(values[:, 1:], values[:, :-1], 2 * _TOLERANCE, 2 * _TOLERANCE)
    tied = np.pad(close, ((0, 0), (1, 0))) | np.pad(close, ((0, 0), (0, 1)), constant_values=True)
    return np.allclose(gpu_values, values, _TOLERANCE, _TOLERANCE) and bool(((gpu_ids == ids) | tied).all())


def _trial(layers: Layers) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest words after given ones, and not a search, in which a near tie would change all that follows."""
    random, sentences = np.random.default_rng(0), np.arange(len(TRIAL_LENGTHS))
    forward = ForwardPass(layers, [random.integers(layers.words, size=size) for size in TRIAL_LENGTHS], _BEAM, True)
    forward.best_words(sentences, sentences, random.integers(layers.words, size=len(sentences)))
    rows = sentences.repeat(_BEAM)
    return forward.best_words(rows, rows, random.integers(layers.words, size=len(rows)))
