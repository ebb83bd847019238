"""The default method: learned arc scores, with an n-gram term and the significance of topic words."""

import numpy as np

from native.search.lattice import Lattice
from reducer.model.network import Network
from reducer.model.saved import Model
from reducer.scoring.junctions import Junctions
from reducer.scoring.scorer import Costs, Scorer, Scores, start_arcs
from reducer.task import Task

# Under a ratio, the reward for each word at which about that share of all words is kept.
_REWARD_AT_HALF, _REWARD_SLOPE = -0.2, 1.0


class Viterbi(Scorer):
    name = "viterbi"

    def __init__(self, model: Model, junctions: Junctions) -> None:
        self.terms, self._topics, self._junctions = model.terms, model.topics, junctions
        self._network = Network(model.network, model.terms.style, model.terms.network)

    def score(self, task: Task, pieces: np.ndarray) -> Scores:
        batch, terms, ratio = task.batch, self.terms, task.budget.ratio
        keep = terms.significance * self._topics.significance(batch)
        if ratio is not None:
            keep += (_REWARD_AT_HALF + _REWARD_SLOPE * (ratio - 0.5)) * task.syllables
        features, word_ids = self._network.features(batch), self._junctions.spell(batch)

        def fill(lattice: Lattice) -> None:
            start_arcs(task, lattice, keep, terms.cut)
            self._network.add_scores(lattice, features)
            self._junctions.add_affinities(lattice, word_ids, terms.ngrams)

        return Scores(task, pieces, Costs(slack=3.0, off_aim=0.4, cue_overrun=3.0, broken=8.0), fill)
