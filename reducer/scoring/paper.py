"""Ha and Quynh (2011): keep the most significant nouns, and the likeliest words between them."""

import numpy as np

from native.guards.cues import AUXILIARY
from native.search.lattice import Lattice, require
from native.text import kinds
from reducer.model.saved import Costs, Tuning
from reducer.scoring.junctions import Junctions
from reducer.scoring.scorer import Scorer, Scores, start_arcs
from reducer.task import Task, rounded_up
from reducer.text.runs import sum_runs
from reducer.topics.scoring import Topics

# Bare likelihood favours the empty path, so each word earns about what an average one costs, in log10.
_WORD_REWARD = 2.2
# Large enough that only grammar or a hard limit overrules step 2, or leaves out the main verb.
_CHOSEN, _PASSED_OVER, _MAIN_VERB = 10.0, -20.0, 8.0
_TUNING = Tuning(costs=Costs(slack=2.5, cue_overrun=100.0, broken=np.inf))


class Paper(Scorer):
    name = "paper"

    def __init__(self, topics: Topics, junctions: Junctions) -> None:
        self._topics, self._junctions = topics, junctions

    def score(self, task: Task, pieces: np.ndarray) -> Scores:
        batch = task.batch
        chosen = self._top_nouns(task)
        keep = _WORD_REWARD * (batch.words.shape < kinds.COMMA) + _CHOSEN * chosen
        if task.budget.ratio is not None:
            keep += _PASSED_OVER * (batch.is_topic & ~chosen)
        keep[_main_verbs(task)] += _MAIN_VERB
        word_ids = self._junctions.spell(batch)

        def fill(lattice: Lattice) -> None:
            start_arcs(task, lattice, keep)
            if task.budget.ratio is not None:
                require(lattice, chosen)
            self._junctions.add_likelihoods(lattice, word_ids)

        return Scores(task, pieces, _TUNING, fill, holds_budget=True)

    def _top_nouns(self, task: Task) -> np.ndarray:
        """Step 2. Under a hard limit, the share to keep is the limit's share of the length."""
        counts = sum_runs(task.batch.is_topic, task.group_words)
        shares = task.asked
        if task.budget.ratio is None:
            shares = np.minimum(task.limits / np.maximum(sum_runs(task.wholes, task.groups), 1), 1)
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
