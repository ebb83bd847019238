"""The one search that ratios, limits and alternatives share."""

import numpy as np

from native.search.viterbi import Goals, Paths, viterbi
from reducer.scoring.scorer import Scores
from reducer.task import Task
from reducer.text.runs import sum_runs


def up_to(limits: np.ndarray, slack_cost: float = 0.0, *, stretch: bool = False) -> Goals:
    zeros = np.zeros(len(limits))
    return Goals(limits, zeros, zeros, zeros + np.inf, stretch, slack_cost, 0.0)


def search(
    scores: Scores,
    pieces: np.ndarray,
    lengths: np.ndarray,
    goals: Goals,
    kept: np.ndarray,
    bonus: np.ndarray | None = None,
) -> Paths:
    """Mark the best path of each of `pieces` in `kept`. `goals` has an entry for every piece of the task."""
    found = []
    for some, lattice in scores.in_parts(pieces):
        own = Goals(goals.longest[some], goals.aim[some], goals.reward[some], goals.hazard[some], *goals[4:])
        found.append(viterbi(lattice, lengths, own, kept, bonus=bonus))
    if len(found) == 1:
        return found[0]
    return Paths(kept, *(np.concatenate(column) for column in list(zip(*found, strict=True))[1:]))


def lost_predicate(task: Task, kept: np.ndarray) -> np.ndarray:
    """For each piece, whether it had a verb or adjective and is left with none."""
    predicates = task.batch.is_predicate
    return sum_runs(predicates & kept, task.bounds) < (sum_runs(predicates, task.bounds) > 0)
