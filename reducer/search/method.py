"""A scorer and the search put together, with the large network's second opinion where that is asked for."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from native.search.sharing import DROPPED
from reducer.budget import Budget
from reducer.result import FOREIGN
from reducer.scoring.scorer import Scorer, Scores
from reducer.scoring.viterbi import Viterbi
from reducer.search.alternatives import find_alternatives
from reducer.search.doubts import Assessment, find_doubts, flagged, to_hazard
from reducer.search.limits import fit_limits, limit_statuses
from reducer.search.paths import lost_predicate, search, up_to
from reducer.search.ratios import find_aims, fit_ratio
from reducer.search.sharing import Opinions, share_limits, tidied_for
from reducer.task import Task
from reducer.text.rebuilding import Selection

SECOND_OPINION_RISK = 0.03  # under a hard limit, the small network's word is taken below this
_FULL_USE = 1e9  # a cost for unused length that no score outweighs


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
        pieces, is_document = np.flatnonzero(task.to_cut), task.budget.per == "document"
        search = _Search(task, [(scores, pieces)])
        kept, phrases = search()
        selection = self._finish(search, kept, phrases)
        if self.second and (task.budget.ratio is None or is_document):
            # One fault spoils a whole document, so all of its cuts are looked at again.
            risky = search.searched & (
                phrases | is_risky(selection.doubts, task.budget)[task.piece_sentences] | is_document
            )
            if len(again := np.flatnonzero(risky)):
                search = _Search(task, [(scores, pieces[~risky[pieces]]), (self.second().score(task, again), again)])
                kept, phrases = search()
                selection = self._finish(search, kept, phrases)
        others = find_alternatives(task, kept, search) if task.budget.alternatives > 1 else ()
        return selection._replace(
            alternatives=[self._finish(search, other, phrases & ~new[task.piece_sentences]) for other, new in others]
        )

    def _finish(self, search: "_Search", kept: np.ndarray, phrases: np.ndarray) -> Selection:
        task, opinions = search.task, [scores.hazards for scores, _ in search.opinions]
        status, kept = limit_statuses(task, kept, phrases), tidied_for(task, kept)
        status[task.batch.is_foreign] = FOREIGN
        selection = Selection(kept, status, [self.scorer.name] * len(status))
        if self.assessor:
            return selection
        doubts = find_doubts(task, opinions, kept)
        return selection._replace(status=flagged(status, doubts, task.budget.risk_limit), doubts=doubts)


def is_risky(doubts: np.ndarray, budget: Budget) -> np.ndarray:
    """For each sentence, whether it is worth a second opinion."""
    return doubts["hazard"] > to_hazard(min(SECOND_OPINION_RISK, budget.risk_limit))


class _Search:
    def __init__(self, task: Task, opinions: Opinions) -> None:
        self.task, self.opinions, by_ratio = task, opinions, task.budget.ratio is not None
        # Each piece's aim or limit, or DROPPED, and whether that is the length of a path that was chosen for it.
        self._lengths, self._exact = (find_aims if by_ratio else share_limits)(task, opinions)
        self.searched = task.to_cut & (self._lengths != DROPPED)
        self.searched &= (task.wholes > self._lengths) | (by_ratio & ~self._exact)

    def __call__(self, bonus: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The words that are kept, and the pieces that are mere phrases."""
        task, lengths = self.task, self._lengths
        kept = ((lengths != DROPPED) | ~task.to_cut).repeat(np.diff(task.bounds))
        phrases = np.zeros(len(lengths), np.bool_)
        for scores, own in self.opinions:
            own = own[self.searched[own]]
            if len(pieces := own[self._exact[own]]):
                goals = up_to(lengths.astype(np.int64), _FULL_USE if bonus is None else 0.0)
                search(scores, pieces, task.lengths, goals, kept, bonus)
                phrases[pieces] = lost_predicate(task, kept)[pieces] & (task.budget.ratio is None)
            if not len(pieces := own[~self._exact[own]]):
                continue
            if task.budget.ratio is not None:
                fit_ratio(task, scores, pieces, lengths, kept, bonus)
            else:
                phrases[pieces] = fit_limits(task, scores, pieces, lengths, kept, bonus)
        return kept, phrases
