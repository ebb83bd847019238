"""Meeting a hard limit, with a phrase where no sentence fits."""

import numpy as np

from native.search.fragments import score_fragments
from native.search.lattice import Lattice
from reducer.result import FRAGMENT, OK, OVER
from reducer.scoring.scorer import Scores
from reducer.search.paths import lost_predicate, search, up_to
from reducer.task import Task
from reducer.text.rebuilding import parting_stops
from reducer.text.runs import sum_runs


def fit_limits(
    task: Task, scores: Scores, pieces: np.ndarray, limits: np.ndarray, kept: np.ndarray, bonus: np.ndarray | None
) -> np.ndarray:
    """Mark the words of `pieces` in `kept`, and say for each whether they make a mere phrase."""
    paths = search(
        scores, pieces, task.lengths, up_to(limits, scores.tuning.costs.slack / task.word_length), kept, bonus
    )
    broken = (paths.length < 0) | (paths.regret > scores.tuning.costs.broken * leeway(task, pieces))
    if broken.any():
        shortest = up_to(limits, stretch=True)
        search(scores, pieces[broken], task.lengths, shortest, kept)
        words, tags, core = task.batch.words, task.batch.tags, kept.copy()

        def as_phrase(lattice: Lattice) -> None:
            score_fragments(lattice, task.guards, words.shape, tags, task.cues, core, task.wanted)

        phrases = Scores(task, pieces[broken], scores.tuning, as_phrase)
        # A phrase has no punctuation, but for the stop that parts it from the next sentence.
        stops = parting_stops(task.batch) & np.isin(np.arange(len(limits)), pieces[broken]).repeat(np.diff(task.bounds))
        room = np.maximum(limits - sum_runs(task.loose_lengths * stops, task.bounds), 0)
        search(phrases, pieces[broken], task.loose_lengths, up_to(room, stretch=True), kept)
        kept |= stops
    return broken | lost_predicate(task, kept)[pieces]


def leeway(task: Task, pieces: np.ndarray) -> np.ndarray:
    """A long sentence needs more cuts, so its path may fall further behind before it counts as broken."""
    return 1 + (task.bounds[pieces + 1] - task.bounds[pieces]) / 100


def limit_statuses(task: Task, kept: np.ndarray, fragments: np.ndarray) -> np.ndarray:
    """For each sentence, given the pieces that are mere phrases."""
    status = np.where(sum_runs(fragments, task.sentence_pieces) > 0, FRAGMENT, OK)
    if fragments.any():
        lengths = sum_runs(task.loose_lengths * kept, task.bounds)
        over = sum_runs(lengths + task.least_tolls * (lengths > 0), task.groups) > task.limits
        groups = task.group_words.searchsorted(task.batch.bounds[:-1], "right") - 1
        status[(status == FRAGMENT) & over[groups]] = OVER
    return status
