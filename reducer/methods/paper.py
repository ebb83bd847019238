"""Ha and Quynh (2011): keep the most significant nouns, and the likeliest words between them."""

import numpy as np

from native.guards.cues import AUXILIARY
from native.search.lattice import Lattice
from native.text import kinds
from reducer.methods.deletion import DeletionMethod, Scorer, search, start_arcs, up_to
from reducer.methods.junctions import Junctions
from reducer.model.saved import Model
from reducer.task import Task, rounded_up
from reducer.text.analysis import sum_runs

# Bare likelihood favours the empty path, so each word earns about what an average one costs, in log10.
_WORD_REWARD = 2.2
# Large enough that only grammar or a hard limit overrules step 2, or leaves out the main verb.
_CHOSEN, _PASSED_OVER, _MAIN_VERB = 10.0, -20.0, 8.0


class Paper(DeletionMethod):
    name = "paper"
    thrift = 2.5

    def __init__(self, model: Model, junctions: Junctions) -> None:
        self._topics, self._junctions = model.topics, junctions

    def scorer(self, task: Task) -> Scorer:
        batch = task.batch
        chosen = self._top_nouns(task)
        keep = _WORD_REWARD * (batch.words.shape < kinds.COMMA) + _CHOSEN * chosen
        if task.budget.ratio is not None:
            task.guards.required[chosen] = True
            keep += _PASSED_OVER * (batch.is_topic & ~chosen)
        keep[_main_verbs(task)] += _MAIN_VERB
        spelt = self._junctions.spell(batch)

        def score(lattice: Lattice) -> None:
            start_arcs(task, lattice, keep, 0.0)
            self._junctions.add_likelihoods(lattice, spelt)

        return score

    def fit_ratio(self, task: Task, score: Scorer, kept: np.ndarray) -> None:
        """The chosen nouns are the whole budget, so the search has no length to track."""
        pieces = np.arange(len(task.wholes))
        search(task, pieces, score, np.zeros_like(task.lengths), up_to(np.zeros_like(pieces)), kept)

    def _top_nouns(self, task: Task) -> np.ndarray:
        """Step 2. Under a hard limit, the share to keep is the limit's share of the length."""
        counts = sum_runs(task.batch.is_topic, task.group_words)
        shares = task.budget.ratio or np.minimum(task.limits / np.maximum(sum_runs(task.wholes, task.groups), 1), 1)
        nouns = np.flatnonzero(task.batch.is_topic)
        groups = np.arange(len(counts)).repeat(counts)
        ranked = nouns[np.lexsort((-self._topics.significance(task.batch)[nouns], groups))]
        rank = np.arange(len(nouns)) - (counts.cumsum() - counts)[groups]
        chosen = np.zeros(len(task.wanted), np.bool_)
        chosen[ranked[rank < rounded_up(shares * counts)[groups]]] = True
        return chosen


def _main_verbs(task: Task) -> np.ndarray:
    """Each piece's first verb after an auxiliary, or else its first verb."""
    tags = task.batch.tags
    verbs = np.flatnonzero((tags >= kinds.VERB) & (tags < kinds.ADJECTIVE) & (task.cues & AUXILIARY == 0))
    pieces = task.bounds.searchsorted(verbs, "right") - 1
    marked = (task.cues[verbs - 1] & AUXILIARY != 0) & (verbs > task.bounds[pieces])
    order = np.lexsort((~marked, pieces))
    return verbs[order[np.unique(pieces[order], return_index=True)[1]]]
