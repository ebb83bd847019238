"""The risk of a reduction that was made elsewhere: find which words it keeps, and ask a network."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from heapq import nsmallest
from operator import itemgetter
from typing import Any

import numpy as np

from lm.errors import InputError
from native.text import kinds
from native.text.sentences import WHOLE_TEXTS
from reducer.budget import Budget
from reducer.result import RISK_STEPS
from reducer.scoring.viterbi import Viterbi
from reducer.search.doubts import find_doubts, to_hazard
from reducer.task import Task
from reducer.text.analysis import Batch, analyse
from reducer.text.rebuilding import risk_steps

_BEAM, _NEAREST = 16, 6
# The networks have seen only whole words. Half of one is often a fault, and often a fair short form.
_HALVED_WORD = to_hazard(0.5)


def deletion_risk(scorer: Viterbi, source: str, reduction: str) -> float:
    """Where a word comes twice, the reduction is taken to keep the one that makes it safest."""
    task, shorter = Task(analyse([source], WHOLE_TEXTS), Budget()), analyse([reduction], WHOLE_TEXTS)
    batch, readings = task.batch, _readings(task.batch, shorter)
    if not len(shorter.tokens.key):
        return float(len(batch.tokens.key) > 0)
    if not readings or not readings[0].any():
        raise InputError("the reduction is not its source with words deleted")
    opinion, hazards = scorer.read(task, np.arange(len(task.wholes))), []
    for tokens in readings:
        kept, whole = (join.reduceat(tokens, batch.word_tokens[:-1]) for join in (np.logical_or, np.logical_and))
        halved = (kept & ~whole).sum()
        kept[-1] |= batch.words.shape[-1] == kinds.STOP and shorter.words.shape[-1] < kinds.COMMA  # as in a headline
        hazards.append(find_doubts(task, [opinion], kept)["hazard"].sum() + _HALVED_WORD * halved)
    return int(risk_steps(np.min(hazards))) / RISK_STEPS


def _readings(source: Batch, reduction: Batch) -> list[np.ndarray]:
    """The ways, with the fewest cuts, to find a reduction's tokens in its source. Added punctuation is passed over."""
    places, keys = defaultdict(list), reduction.typed_keys.tolist()
    for place, key in enumerate(source.typed_keys.tolist()):
        places[key].append(place)
    is_mark, before = (reduction.tokens.shape >= kinds.COMMA).tolist(), [len(source.tokens.key)]
    for key, mark in zip(keys[::-1], is_mark[::-1], strict=True):  # each token must leave room for the later words
        earlier = bisect_left(places[key], before[-1])
        if not (mark or earlier):
            return []
        before.append(before[-1] if mark else places[key][earlier - 1])
    paths: list[tuple[int, int, Any]] = [(0, -1, None)]  # its cuts, its last token, and the path before that
    for key, mark, end in zip(keys, is_mark, before[-2::-1], strict=True):
        longer = [(cuts + 2, last, rest) for cuts, last, rest in paths if mark]
        for path in paths:
            options = places[key][bisect_right(places[key], path[1]) :][:_NEAREST]
            longer += [(path[0] + (place > path[1] + 1), place, path) for place in options if place < end]
        paths = nsmallest(_BEAM, longer, itemgetter(0, 1))
    readings = []
    for path in paths:
        if path[0] <= paths[0][0] + 1:
            readings.append(np.zeros(len(source.tokens.key), np.bool_))
            while path[1] >= 0:
                readings[-1][path[1]], path = True, path[2]
    return readings
