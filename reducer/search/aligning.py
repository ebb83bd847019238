"""The risk of a reduction that was made elsewhere: find which words it keeps, and ask a network."""

import re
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
from reducer.model.subwords import standard_spelling
from reducer.result import RISK_STEPS
from reducer.scoring.viterbi import Viterbi
from reducer.search.doubts import find_doubts, to_hazard
from reducer.task import Task
from reducer.text.analysis import analyse
from reducer.text.rebuilding import risk_steps

_ATOM = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+|\S")
_BEAM, _NEAREST = 16, 6
# The networks have seen only whole words. Half of one is often a fault, and often a fair short form.
_HALVED_WORD = to_hazard(0.5)


def deletion_risk(scorer: Viterbi, source: str, reduction: str) -> float:
    """Where a word comes twice, the reduction is taken to keep the one that makes it safest."""
    task, (atoms, starts), (wanted, _) = (
        Task(analyse([source], WHOLE_TEXTS), Budget()),
        _atoms(source),
        _atoms(reduction),
    )
    if not wanted:
        return float(bool(atoms))
    readings, words = _readings(atoms, _unfused(wanted, atoms)), task.batch.words
    if not (len(words.key) and readings and readings[0].any()):
        raise InputError("the reduction is not its source with words deleted")
    owners = (words.start.searchsorted(starts, "right") - 1).clip(min=0)
    opinion, hazards = scorer.read(task, np.arange(len(task.wholes))), []
    for found in readings:
        kept = np.bincount(owners, found, len(words.key)) > 0
        halved = len(np.unique(owners[kept[owners] & ~found & [atom.isalnum() for atom in atoms]]))
        kept[-1] |= words.shape[-1] == kinds.STOP  # a headline may do without it
        hazards.append(find_doubts(task, [opinion], kept)["hazard"].sum() + _HALVED_WORD * halved)
    return int(risk_steps(np.min(hazards))) / RISK_STEPS


def _atoms(text: str) -> tuple[list[str], list[int]]:
    """Syllables and signs, and where each starts. Unlike tokens, they do not depend on what stands beside them."""
    found = [(atom, match.start()) for match in _ATOM.finditer(text) if (atom := standard_spelling(match[0].lower()))]
    return [atom for atom, _ in found], [start for _, start in found]


def _unfused(wanted: list[str], atoms: list[str]) -> list[str]:
    """Two syllables run together when the only sign between them is cut."""
    pairs = {a + b: (a, b) for a, sign, b in zip(atoms, atoms[1:], atoms[2:], strict=False) if not sign.isalnum()}
    known = set(atoms)
    return [part for atom in wanted for part in ((atom,) if atom in known else pairs.get(atom, (atom,)))]


def _readings(source: list[str], keys: list[str]) -> list[np.ndarray]:
    """The ways, with the fewest cuts, to find a reduction's atoms in its source. Added punctuation is passed over."""
    places = defaultdict(list)
    for place, key in enumerate(source):
        places[key].append(place)
    is_mark, before = [not key.isalnum() for key in keys], [len(source)]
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
            readings.append(np.zeros(len(source), np.bool_))
            while path[1] >= 0:
                readings[-1][path[1]], path = True, path[2]
    return readings
