"""Other reductions of each sentence, which really differ from the first and from one another."""

from collections.abc import Callable, Iterator

import numpy as np

from reducer.task import Task
from reducer.text.runs import sum_runs

# Each word on which a path disagrees with the earlier ones earns this much, and more until the path is new enough.
_BONUSES = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
# Two reductions differ if so many syllables of nouns, verbs and adjectives are in only one: a count, and a share.
_LEAST_DIFFERENCE, _LEAST_SHARE = 2, 0.2

Search = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


def find_alternatives(task: Task, first: np.ndarray, search: Search) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The words of each further reduction, and the sentences that have one. The others repeat the `first`.

    `search` takes a bonus for each word, and gives the words kept and the pieces that are mere phrases.
    """
    batch, found = task.batch, [first]
    weights = np.diff(batch.word_tokens) * (batch.is_topic | batch.is_predicate)
    needed = np.maximum(_LEAST_SHARE * sum_runs(weights * first, batch.bounds), _LEAST_DIFFERENCE)
    renewed = np.ones(len(needed), np.bool_)
    while len(found) < task.budget.alternatives:
        novelty, chosen = (weights * (1 - 2 * np.mean(found, axis=0))).astype(np.float32), first.copy()
        wanted, renewed = renewed, np.zeros_like(renewed)
        for bonus in _BONUSES:
            kept, phrases = search(bonus * novelty)
            new = wanted & ~renewed & (sum_runs(phrases, task.sentence_pieces) == 0)
            for earlier in found:
                new &= sum_runs(weights * (kept != earlier), batch.bounds) >= needed
            chosen, renewed = np.where(new.repeat(np.diff(batch.bounds)), kept, chosen), renewed | new
        if not renewed.any():
            return
        found.append(chosen)
        yield chosen, renewed
