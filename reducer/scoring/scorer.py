"""What every scorer is, and the scored lattice that it hands to the search."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

import numpy as np

from native.guards.rules import allow_arcs
from native.search.lattice import Lattice, empty_lattice
from reducer.model.saved import Tuning
from reducer.scoring.hazards import Hazards
from reducer.task import Task

_ARCS_AT_ONCE = 1 << 22


class Scores:
    """The arcs of some pieces of a task. `fill` writes a lattice's arcs, and runs no network.

    Arcs that hold the budget serve no other, and under a ratio they leave the search no length to track.
    """

    def __init__(
        self,
        task: Task,
        pieces: np.ndarray,
        tuning: Tuning,
        fill: Callable[[Lattice], None],
        hazards: Hazards | None = None,
        *,
        holds_budget: bool = False,
    ) -> None:
        self.tuning, self.hazards, self.holds_budget = tuning, hazards, holds_budget
        self._bounds, self._pieces, self._fill = task.bounds, pieces, fill
        self._arcs = (task.bounds[1:] - task.bounds[:-1] + 2) ** 2
        # Only a line of hundreds of thousands of characters has too many arcs to hold.
        self._held = self._filled(pieces) if self._arcs[pieces].sum() <= _ARCS_AT_ONCE else None

    def lattice(self, pieces: np.ndarray) -> Lattice:
        if self._held is None:
            return self._filled(pieces)
        own = self._pieces.searchsorted(pieces)
        return self._held._replace(first=self._held.first[own], end=self._held.end[own], offset=self._held.offset[own])

    def in_parts(self, pieces: np.ndarray) -> Iterator[tuple[np.ndarray, Lattice]]:
        parts = [pieces]
        if self._held is None:
            parts = np.split(pieces, np.flatnonzero(np.diff(self._arcs[pieces].cumsum() // _ARCS_AT_ONCE)) + 1)
        return ((part, self.lattice(part)) for part in parts)

    def _filled(self, pieces: np.ndarray) -> Lattice:
        lattice = empty_lattice(self._bounds[pieces], self._bounds[pieces + 1])
        self._fill(lattice)
        return lattice


class Scorer(ABC):
    name: str
    knows_hazards = False

    @abstractmethod
    def score(self, task: Task, pieces: np.ndarray) -> Scores:
        """`pieces` are in order."""


def start_arcs(
    task: Task, lattice: Lattice, keep: np.ndarray, cut: float = 0.0, firm: float = np.inf, soft: float = np.inf
) -> None:
    """Give each arc a score for the word that it keeps and for cutting, less the price of the rule that it breaks."""
    costs = np.array([np.inf, firm, soft, 0.0])
    allow_arcs(lattice, task.guards, task.batch.words.shape, task.cues, keep.astype(np.float32, copy=False), cut, costs)
