"""A scorer and the search put together, with the large network's second opinion where that is asked for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from native.search.sharing import DROPPED
from reducer.budget import Budget
from reducer.result import FOREIGN
from reducer.scoring.scorer import Scorer, Scores
from reducer.scoring.viterbi import Viterbi
from reducer.search.alternatives import find_alternatives
from reducer.search.doubts import Assessment, find_doubts, flagged, to_hazard
from reducer.search.limits import fit_limits, limit_statuses
from reducer.search.ratios import find_aims, fit_ratio
from reducer.search.sharing import share_limits
from reducer.task import Task
from reducer.text.rebuilding import Selection, tidied

SECOND_OPINION_RISK = 0.03  # under a hard limit, the small network's word is taken below this


class Method:
    """`second` chooses the cuts of risky sentences again, under a hard limit. `assessor` gives the risk in place of
    the scorer, and changes no cut. Their networks are loaded when they are first called for.
    """

    def __init__(
        self, scorer: Scorer, second: Callable[[], Scorer] | None = None, assessor: Callable[[], Viterbi] | None = None
    ) -> None:
        self.scorer, self.second, self.assessor = scorer, second, assessor
        self.flags_unasked = scorer.knows_hazards

    def select(self, tasks: Sequence[Task]) -> Iterator[Selection]:
        """For each of some budgets on one batch."""
        assessment = self.assessor and Assessment(self.assessor, tasks[0].batch)
        pieces = np.flatnonzero(np.any([task.to_cut for task in tasks], axis=0))
        for task, scores in zip(tasks, self.scores(tasks, pieces), strict=True):
            selection = self._select(task, scores)
            yield assessment.added(selection, self.risk_limit(task)) if assessment else selection

    def scores(self, tasks: Sequence[Task], pieces: np.ndarray) -> Iterator[Scores]:
        """The same for every task, unless the scorer's arcs hold the budget."""
        scores = None
        for task in tasks:
            scores = self.scorer.score(task, pieces) if scores is None or scores.holds_budget else scores
            yield scores

    def risk_limit(self, task: Task) -> float | None:
        return task.budget.risk_limit if self.flags_unasked else task.budget.max_risk

    def _select(self, task: Task, scores: Scores) -> Selection:
        lengths = share_limits(task, scores)[0] if task.budget.ratio is None else find_aims(task, scores)
        searched = task.to_cut & (lengths != DROPPED)
        if task.budget.ratio is None:
            searched &= task.wholes > lengths
        search = _Search(task, lengths, [(scores, np.flatnonzero(searched))])
        kept, phrases = search()
        selection = self._finish(search, kept, phrases)
        if self.second and task.budget.ratio is None:
            risky = searched & (phrases | is_risky(selection.doubts, task.budget)[task.piece_sentences])
            if len(pieces := np.flatnonzero(risky)):
                parts = [(scores, np.flatnonzero(searched & ~risky)), (self.second().score(task, pieces), pieces)]
                search = _Search(task, lengths, parts)
                kept, phrases = search()
                selection = self._finish(search, kept, phrases)
        others = find_alternatives(task, kept, search) if task.budget.alternatives > 1 else ()
        return selection._replace(
            alternatives=[self._finish(search, other, phrases & ~new[task.piece_sentences]) for other, new in others]
        )

    def _finish(self, search: "_Search", kept: np.ndarray, phrases: np.ndarray) -> Selection:
        task, opinions = search.task, [scores.hazards for scores, _ in search.parts]
        status, kept = limit_statuses(task, kept, phrases), tidied(task.batch, kept)
        status[task.batch.is_foreign] = FOREIGN
        selection = Selection(kept, status, [self.scorer.name] * len(status))
        if self.assessor:
            return selection
        doubts = find_doubts(task, opinions, kept)
        return selection._replace(status=flagged(status, doubts, task.budget.risk_limit), doubts=doubts)


def is_risky(doubts: np.ndarray, budget: Budget) -> np.ndarray:
    """For each sentence, whether it is worth a second opinion."""
    return doubts["hazard"] > to_hazard(min(SECOND_OPINION_RISK, budget.risk_limit))


@dataclass(frozen=True)
class _Search:
    task: Task
    lengths: np.ndarray  # each piece's aim or limit, or DROPPED
    parts: list[tuple[Scores, np.ndarray]]  # the pieces that are searched, under the scores for them

    def __call__(self, bonus: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The words that are kept, and the pieces that are mere phrases."""
        task = self.task
        kept = ((self.lengths != DROPPED) | ~task.to_cut).repeat(np.diff(task.bounds))
        phrases = np.zeros(len(self.lengths), np.bool_)
        for scores, pieces in self.parts:
            if task.budget.ratio is not None:
                fit_ratio(task, scores, pieces, self.lengths, kept, bonus)
            elif len(pieces):
                phrases[pieces] = fit_limits(task, scores, pieces, self.lengths, kept, bonus)
        return kept, phrases
