"""The default method: learned arc scores, with an n-gram term and the significance of topic words."""

from native.search.lattice import Lattice
from reducer.methods.deletion import DeletionMethod, Scorer, start_arcs
from reducer.methods.junctions import Junctions
from reducer.model.network import Network
from reducer.model.saved import Model
from reducer.task import Task

# Under a ratio, the reward for each word at which about that share of all words is kept.
_REWARD_AT_HALF, _REWARD_SLOPE = -0.2, 1.0


class Viterbi(DeletionMethod):
    name = "viterbi"
    thrift = 3.0
    pull = 0.4
    worst_regret = 8.0
    miss, firm_miss = 3.0, worst_regret

    def __init__(self, model: Model, junctions: Junctions) -> None:
        self.terms, self._topics, self._junctions = model.terms, model.topics, junctions
        self._network = Network(model.network, model.terms.style, model.terms.network)

    def scorer(self, task: Task) -> Scorer:
        batch, terms, ratio = task.batch, self.terms, task.budget.ratio
        keep = terms.significance * self._topics.significance(batch)
        if ratio is not None:
            keep += (_REWARD_AT_HALF + _REWARD_SLOPE * (ratio - 0.5)) * task.syllables
        features, spelt = self._network.features(batch), self._junctions.spell(batch)

        def score(lattice: Lattice) -> None:
            start_arcs(task, lattice, keep, terms.cut)
            self._network.add_scores(lattice, features)
            self._junctions.add_affinities(lattice, spelt, terms.ngrams)

        return score
