"""Sharing a group's limit among its pieces."""

import numpy as np

from native.search.sharing import DROPPED, share
from reducer.guards.references import points_back
from reducer.scoring.scorer import Scores
from reducer.search.paths import search, up_to
from reducer.task import Task
from reducer.text.runs import sum_runs

# Sharing a limit is exact up to this size. A larger one is first divided in proportion to length.
_EXACT_SHARING = 512
# What a word is worth, and what it costs to drop a sentence, the first, or one that opens a line.
_WORD_VALUE, _DROP, _DROP_FIRST, _DROP_LINE = 0.6, -1.0, -8.0, -1000.0


def share_limits(task: Task, scores: Scores) -> tuple[np.ndarray, np.ndarray]:
    """Each piece's limit, or DROPPED, and whether it is a share that a path is known to meet."""
    counts = task.groups[1:] - task.groups[:-1]
    shares, shared = task.limits.repeat(counts), np.zeros(len(task.wholes), np.bool_)
    crowded = np.flatnonzero((counts > 1) & (sum_runs(task.to_cut, task.groups) > 0))
    if not len(crowded):
        return shares, shared
    pieces, value = np.flatnonzero(task.to_cut & (counts > 1).repeat(counts)), _WORD_VALUE / task.word_length
    longest = np.minimum(np.minimum(shares, sum_runs(task.lengths, task.bounds)), 4 * _EXACT_SHARING)
    regrets = search(scores, pieces, task.lengths, up_to(longest), np.empty_like(task.wanted), survey=True).regrets
    starts = np.zeros(len(shares) + 1, np.int64)
    starts[pieces + 1] = longest[pieces] + 1
    starts = starts.cumsum()
    values = value * (np.arange(len(regrets)) - starts[pieces].repeat(longest[pieces] + 1)) - regrets
    needed = task.to_cut & (sum_runs(task.wanted, task.bounds) > 0)
    drops = np.where(needed, -np.inf, _DROP)
    drops[task.openings] += _DROP_LINE if task.budget.ratio is None else -np.inf
    drops[task.groups[crowded]] += _DROP_FIRST
    leans = np.zeros(len(shares), np.bool_)
    for piece in pieces[task.to_cut[pieces - 1] & ~needed[pieces]].tolist():
        sentence = task.piece_sentences[piece]
        leans[piece] = piece == task.sentence_pieces[sentence] and points_back(task.batch.sentence(sentence))

    def divide(first: int, end: int, limit: int) -> bool:
        middle, total = (first + end) // 2, task.wholes[first:end].sum()
        if limit > _EXACT_SHARING and middle > first:
            part = int(limit * (task.wholes[first:middle].sum() / max(total, 1)))
            return divide(first, middle, part) and divide(middle, end, limit - part)
        found = share(
            values, starts[first : end + 1], drops[first:end], leans[first:end], min(limit, 4 * _EXACT_SHARING)
        )
        shares[first:end] = DROPPED if found is None else found
        return found is not None

    for group in crowded.tolist():
        own, limit = slice(*task.groups[group : group + 2].tolist()), int(task.limits[group])
        if (foreign := int(task.wholes[own] @ ~task.to_cut[own])) < limit:
            limit -= foreign
        shared[own] = divide(own.start, own.stop, limit) and (shares[own] != DROPPED).any()
        if not shared[own.start]:
            # No true sentence fits: the pieces that must stay, or else the first, get what there is.
            needed[own.start + task.to_cut[own].argmax()] |= not needed[own].any()
            shares[own] = np.where(needed[own], limit if needed[own].sum() == 1 else 0, DROPPED)
    return shares, shared
