"""From a path's hazards to each sentence's risk and status."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property, partial

import numpy as np

from native.network.head import DOUBT
from reducer.budget import Budget
from reducer.result import DOUBTFUL, OK
from reducer.scoring.hazards import Hazards
from reducer.scoring.viterbi import Viterbi
from reducer.task import Task
from reducer.text.analysis import Batch
from reducer.text.rebuilding import Selection
from reducer.text.runs import sum_runs


def to_hazard(risk: float) -> float:
    return -math.log1p(-risk) if risk < 1 else math.inf


def find_doubts(task: Task, opinions: Iterable[Hazards | None], kept: np.ndarray) -> np.ndarray:
    """A DOUBT for each sentence. A later opinion replaces an earlier one, for the pieces that it has read."""
    doubts = np.zeros(len(task.wholes), DOUBT)
    for hazards in filter(None, opinions):
        doubts[task.bounds.searchsorted(hazards.first)] = hazards.of(kept)
    if len(doubts) >= len(task.sentence_pieces):
        starts = task.sentence_pieces[:-1]
        totals = np.add.reduceat(doubts["hazard"], starts)
        doubts = doubts[np.lexsort((-doubts["worst"], task.piece_sentences))[starts]]
        doubts["hazard"] = totals
    doubts[sum_runs(kept, task.batch.bounds) == 0] = 0  # a sentence that is dropped says nothing
    return doubts


def flagged(status: np.ndarray, doubts: np.ndarray, max_risk: float) -> np.ndarray:
    return np.where((status == OK) & (doubts["hazard"] > to_hazard(max_risk)), DOUBTFUL, status)


class Assessment:
    """Risk from a network that did not choose the cuts. It reads a batch once, and only if the risk is wanted."""

    def __init__(self, assessor: Callable[[], Viterbi], batch: Batch) -> None:
        # Results outlive their batch, whose arrays are a hundred times the size of its texts.
        self._assessor, self._batch_again = assessor, batch.again

    @cached_property
    def _read(self) -> tuple[Task, Hazards]:
        task = Task(self._batch_again(), Budget())
        return task, self._assessor().read(task, np.arange(len(task.wholes)))

    def doubts(self, kept: np.ndarray) -> np.ndarray:
        task, hazards = self._read
        return find_doubts(task, [hazards], kept)

    def added(self, selection: Selection, max_risk: float | None) -> Selection:
        selection = selection._replace(alternatives=[self.added(each, max_risk) for each in selection.alternatives])
        if max_risk is None:
            return selection._replace(doubts=partial(self.doubts, selection.kept))
        doubts = self.doubts(selection.kept)
        return selection._replace(status=flagged(selection.status, doubts, max_risk), doubts=doubts)
