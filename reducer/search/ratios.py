"""Aiming at a ratio. Every length is allowed, so a sentence that cannot safely lose words keeps them."""

import numpy as np

from native.search.sharing import DROPPED
from reducer.scoring.scorer import Scores
from reducer.search.doubts import find_doubts, to_hazard
from reducer.search.paths import search, up_to
from reducer.search.sharing import Opinions, share_limits, tidied_for
from reducer.task import NO_LIMIT, Task
from reducer.text.runs import sum_runs

# Tidying the punctuation adds cuts. Where that passes the risk, the search is held to these shares of it in turn.
_MARGINS = (1.0, 0.5, 0.0)


def find_aims(task: Task, opinions: Opinions) -> tuple[np.ndarray, np.ndarray]:
    """Each piece's length, or DROPPED, and whether it is a document's share, which is met exactly.

    The sentences of a line only make room for each other by dropping out.
    """
    aims, exact = task.ratios * task.wholes, np.zeros(len(task.wholes), np.bool_)
    if task.budget.per == "sentence" or opinions[0][0].holds_budget:
        return aims, exact
    shares, shared = share_limits(task, opinions)
    dropped, counts = (shares == DROPPED) & task.to_cut, np.diff(task.groups)
    ratios = task.limits / np.maximum(sum_runs(task.wholes * ~dropped, task.groups), 1)
    evenly = np.where(dropped, DROPPED, ratios.clip(max=1).repeat(counts) * task.wholes)
    if task.budget.per == "line":
        return np.where(shared, evenly, aims), exact
    exact = shared | (task.is_uncut & (counts > 1).repeat(counts))
    return np.where(exact, shares, evenly), exact


def fit_ratio(
    task: Task, scores: Scores, pieces: np.ndarray, aims: np.ndarray, kept: np.ndarray, bonus: np.ndarray | None
) -> None:
    """Mark the words of `pieces` in `kept`."""
    if scores.holds_budget:
        search(scores, pieces, np.zeros_like(task.lengths), up_to(np.zeros_like(task.wholes)), kept, bonus)
        return
    known, unlimited = scores.tuning.rewards, np.full(len(aims), NO_LIMIT)
    rewards = np.interp(aims / np.maximum(task.wholes, 1), np.linspace(0, 1, len(known)), known)
    goals = up_to(unlimited)._replace(aim=aims, reward=rewards, aim_cost=float(scores.tuning.costs.off_aim))
    allowed = to_hazard(task.budget.risk_limit)
    if scores.hazards is None or allowed == np.inf:
        search(scores, pieces, task.lengths, goals, kept, bonus)
        return
    each = allowed / np.diff(task.sentence_pieces)[task.piece_sentences]
    for margin in _MARGINS:
        search(scores, pieces, task.lengths, goals._replace(hazard=margin * each), kept, bonus)
        risky = find_doubts(task, [scores.hazards], tidied_for(task, kept))["hazard"] > allowed
        if not len(pieces := pieces[risky[task.piece_sentences[pieces]]]):
            break
