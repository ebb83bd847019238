"""The default scorer: a network's arc scores and hazards, an n-gram term and the significance of topic words."""

import numpy as np

from native.network.head import add_arcs
from native.search.lattice import Lattice
from reducer.model.large import LargeNetwork
from reducer.model.saved import LargeModel, Model
from reducer.model.small import SmallNetwork
from reducer.scoring.hazards import Hazards, calibrated
from reducer.scoring.junctions import Junctions
from reducer.scoring.scorer import Scorer, Scores, start_arcs
from reducer.task import Task
from reducer.topics.scoring import Topics


class Viterbi(Scorer):
    name = "viterbi"

    def __init__(self, model: Model | LargeModel, topics: Topics, junctions: Junctions, device: str = "cpu") -> None:
        self.tuning, terms = model.tuning, model.tuning.terms
        weights = model.network, terms.style, terms.network
        self.network = LargeNetwork(*weights, device) if isinstance(model, LargeModel) else SmallNetwork(*weights)
        self._topics, self._junctions, self.knows_hazards = topics, junctions, self.network.knows_hazards

    def read(self, task: Task, pieces: np.ndarray) -> Hazards:
        first, end = task.bounds[pieces], task.bounds[pieces + 1]
        head = calibrated(self.network.head, *self.tuning.calibration)
        return Hazards(head, self.network.read(task.batch, first, end), first, end)

    def score(self, task: Task, pieces: np.ndarray) -> Scores:
        terms, hazards = self.tuning.terms, self.read(task, pieces)
        keep, word_ids = terms.significance * self._topics.significance(task.batch), self._junctions.spell(task.batch)

        prices = (terms.firm, terms.soft) if self.knows_hazards else ()

        def fill(lattice: Lattice) -> None:
            start_arcs(task, lattice, keep, terms.cut, *prices)
            origins = hazards.vectors.origins[hazards.first.searchsorted(lattice.first)]
            add_arcs(lattice, hazards.head, hazards.vectors._replace(origins=origins), terms.fault, terms.point)
            self._junctions.add_affinities(lattice, word_ids, terms.ngrams)

        return Scores(task, pieces, self.tuning, fill, hazards if self.knows_hazards else None)
