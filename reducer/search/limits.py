"""Meeting a hard limit, with a phrase where no sentence fits."""

import numpy as np

from native.search.fragments import score_fragments
from native.search.lattice import Lattice
from reducer.result import FRAGMENT, OK, OVER
from reducer.scoring.scorer import Scores
from reducer.search.paths import lost_predicate, search, up_to
from reducer.search.sharing import share_limits
from reducer.task import Task
from reducer.text.analysis import sum_runs

_WORD_VALUE = 0.6  # in sharing a limit


def divide_limits(task: Task, scores: Scores) -> np.ndarray:
    """Each piece's limit, or DROPPED."""
    return share_limits(task, scores, task.too_long, _WORD_VALUE / task.word_length)[0]


def fit_limits(task: Task, scores: Scores, pieces: np.ndarray, limits: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Mark the words of `pieces` in `kept`, and say for each whether they make a mere phrase."""
    paths = search(task, scores, pieces, task.lengths, up_to(limits, scores.costs.slack / task.word_length), kept)
    leeway = 1 + (task.bounds[pieces + 1] - task.bounds[pieces]) / 100  # a long sentence needs more cuts
    broken = (paths.length < 0) | (paths.regret > scores.costs.broken * leeway)
    if broken.any():
        shortest = up_to(limits, stretch=True)
        search(task, scores, pieces[broken], task.lengths, shortest, kept)
        words, tags, core = task.batch.words, task.batch.tags, kept.copy()

        def as_phrase(lattice: Lattice) -> None:
            score_fragments(lattice, task.guards, words.shape, tags, task.cues, core, task.wanted)

        phrases = Scores(task, pieces[broken], scores.costs, as_phrase)
        search(task, phrases, pieces[broken], task.loose_lengths, shortest, kept)
    return broken | lost_predicate(task, kept)[pieces]


def limit_statuses(task: Task, kept: np.ndarray, fragments: np.ndarray) -> np.ndarray:
    """For each sentence, given the pieces that are mere phrases."""
    status = np.where(sum_runs(fragments, task.sentence_pieces) > 0, FRAGMENT, OK)
    if fragments.any():
        over = sum_runs(task.loose_lengths * kept, task.group_words) > task.limits
        groups = task.group_words.searchsorted(task.batch.bounds[:-1], "right") - 1
        status[(status == FRAGMENT) & over[groups]] = OVER
    return status
