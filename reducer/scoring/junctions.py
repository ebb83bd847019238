"""An n-gram model's opinion of each pair of words that a reduction could put side by side."""

import numpy as np

from lm.model import LanguageModel
from native.search.lattice import Lattice
from native.search.ngrams import WordIds, add_affinities, add_likelihoods
from reducer.text.matching import Vocabulary


class Junctions:
    def __init__(self, model: LanguageModel) -> None:
        self._tables, self._markers = model.tables, np.array([model.start_id, model.end_id], np.int32)
        self.spell = Vocabulary(model).spell

    def add_likelihoods(self, lattice: Lattice, word_ids: WordIds) -> None:
        history = np.empty((word_ids.starts[lattice.end] - word_ids.starts[lattice.first]).max(initial=0) + 2, np.int32)
        add_likelihoods(lattice, self._tables, word_ids, self._markers, history)

    def add_affinities(self, lattice: Lattice, word_ids: WordIds, weight: float) -> None:
        add_affinities(lattice, self._tables, word_ids, self._markers, weight)
