"""An n-gram model's opinion of each pair of words that a reduction could put side by side."""

import numpy as np

from lm.model import LanguageModel
from native.search.lattice import Lattice
from native.search.ngrams import Spelt, add_ngram_scores
from reducer.text.matching import Vocabulary


class Junctions:
    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self.spell = Vocabulary(model).spell

    def add_scores(self, lattice: Lattice, spelt: Spelt, weight: float, *, against_chance: bool) -> None:
        model = self._model
        history = np.empty((spelt.starts[lattice.end] - spelt.starts[lattice.first]).max(initial=0) + 2, np.int32)
        add_ngram_scores(lattice, model.tables, spelt, (model.start_id, model.end_id), weight, against_chance, history)
