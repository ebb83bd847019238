"""A scorer and the search, put together."""

import numpy as np

from native.search.sharing import DROPPED
from native.search.viterbi import Goals
from reducer.result import FOREIGN, OK
from reducer.scoring.scorer import Scorer, Scores
from reducer.search.limits import divide_limits, fit_limits, limit_statuses
from reducer.search.paths import search, up_to
from reducer.search.sharing import share_limits
from reducer.task import Task
from reducer.text.analysis import sum_runs
from reducer.text.rebuilding import Selection, tidied

_TOPIC_VALUE = 3.0  # in sharing a ratio


class Method:
    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer

    def select(self, task: Task) -> Selection:
        batch, kept = task.batch, np.ones(len(task.lengths), np.bool_)
        status, pieces = np.full(len(batch.bounds) - 1, OK), np.flatnonzero(task.too_long.repeat(np.diff(task.groups)))
        scores = self.scorer.score(task, pieces)
        if task.budget.ratio is None:
            limits, fragments = divide_limits(task, scores), np.zeros(len(task.wholes), np.bool_)
            kept &= (limits != DROPPED).repeat(np.diff(task.bounds))
            pieces = np.flatnonzero((limits != DROPPED) & (task.wholes > limits))
            fragments[pieces] = fit_limits(task, scores, pieces, limits, kept)
            status = limit_statuses(task, kept, fragments)
        elif self.scorer.meets_ratio:
            search(task, scores, pieces, np.zeros_like(task.lengths), up_to(np.zeros_like(task.wholes)), kept)
        elif len(pieces):
            _fit_ratio(task, scores, kept)
        # Neither the scores nor the guards know another language, so no cut in it could be trusted.
        status[batch.is_foreign] = FOREIGN
        kept |= batch.is_foreign.repeat(np.diff(batch.bounds))
        return Selection(tidied(batch, kept), status, [self.scorer.name] * len(status))


def _fit_ratio(task: Task, scores: Scores, kept: np.ndarray) -> None:
    shares, shared = share_limits(task, scores, task.too_long, _TOPIC_VALUE)
    slack, aim = np.where(shared, 0, 1), task.budget.ratio * sum_runs(task.syllables, task.bounds)
    goals = Goals(
        np.maximum(shares - slack, np.minimum(shares, 1)), shares + slack, True, 0.0, aim, scores.costs.off_aim
    )
    kept &= (shares != DROPPED).repeat(np.diff(task.bounds))
    search(task, scores, np.flatnonzero(shares != DROPPED), task.lengths, goals, kept)
