"""A pointer network's weights, words and settings, and the folder that holds them."""

from dataclasses import asdict, dataclass
from typing import NamedTuple, Self

import numpy as np

from lm.base import store
from lm.base.files import StrPath
from lm.errors import InputError
from reducer.pointer.settings import Settings
from reducer.pointer.vocabulary import SPECIAL_WORDS, Vocabulary

KIND = "pointer"
VERSION = 1


class Architecture(NamedTuple):
    hidden: int = 256
    embedding: int = 128
    rows: int = 50_000
    pointer: bool = True
    coverage: bool = True

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Every weight's name and shape. Matrices are [out, in]."""
        hidden, embedding = self.hidden, self.embedding
        shapes: dict[str, tuple[int, ...]] = {
            "embedding.weight": (self.rows, embedding),
            "features.weight": (2 * hidden, 2 * hidden),
            "energy.weight": (1, 2 * hidden),
        }
        for lstm, suffix in ("encoder", "l0"), ("encoder", "l0_reverse"), ("decoder", "l0"):
            for part, inputs in ("ih", embedding), ("hh", hidden):
                shapes[f"{lstm}.weight_{part}_{suffix}"] = (4 * hidden, inputs)
                shapes[f"{lstm}.bias_{part}_{suffix}"] = (4 * hidden,)
        layers = {
            "reduce_h": (hidden, 2 * hidden),
            "reduce_c": (hidden, 2 * hidden),
            "feed": (embedding, 2 * hidden + embedding),
            "query": (2 * hidden, 2 * hidden),
            "readout": (hidden, 3 * hidden),
            "projection": (self.rows, hidden),
        }
        if self.pointer:
            layers["switch"] = (1, 4 * hidden + embedding)
        for layer, shape in layers.items():
            shapes |= {f"{layer}.weight": shape, f"{layer}.bias": shape[:1]}
        if self.coverage:
            shapes["coverage.weight"] = (2 * hidden, 1)
        return shapes

    def __str__(self) -> str:
        variant = ("pointer" if self.pointer else "seq2seq") + (" with coverage" if self.coverage else "")
        return f"{variant}, hidden {self.hidden}, embedding {self.embedding}, {self.rows:,} rows"


@dataclass(frozen=True)
class PointerModel:
    architecture: Architecture
    weights: store.Arrays
    vocabulary: Vocabulary
    lower_case: bool
    settings: Settings

    def save(self, folder: StrPath) -> None:
        description = {
            "architecture": self.architecture._asdict(),
            "lower_case": self.lower_case,
            "search": asdict(self.settings),
        }
        words = np.frombuffer("\n".join(self.vocabulary.words).encode(), np.uint8)
        store.save(folder, KIND, VERSION, description, {**self.weights, "words": words})

    @classmethod
    def load(cls, folder: StrPath) -> Self:
        description, weights = store.load(folder, KIND, VERSION)
        try:
            architecture = Architecture(**description["architecture"])
            vocabulary = Vocabulary(weights.pop("words").tobytes().decode().split("\n"))
            model = cls(architecture, weights, vocabulary, description["lower_case"], Settings(**description["search"]))
            # The kernels do not check their indices, so nothing may be smaller than it is declared.
            if (
                {name: array.shape for name, array in weights.items()} != architecture.shapes()
                or any(array.dtype != np.float32 for array in weights.values())
                or not len(SPECIAL_WORDS) < len(vocabulary) <= architecture.rows
            ):
                raise ValueError("its arrays do not fit its architecture")
            store.check_finite(weights)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{folder}: the model is damaged ({error}); import, train or copy it again") from error
        return model
