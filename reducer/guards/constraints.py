"""The guards of a batch."""

import functools
import operator
from collections import defaultdict

import numpy as np

from native.guards.cues import mark_cues
from native.guards.rules import apply_rules
from native.guards.sentence import Guards
from native.hashing import build_table
from reducer.guards.lexicon import PHRASES
from reducer.text.analysis import Batch
from reducer.text.tables import keys_of


@functools.cache
def _lexicon() -> tuple[np.ndarray, np.ndarray]:
    kinds = defaultdict(list)
    for kind, phrases in PHRASES.items():
        for phrase in phrases.split(","):
            kinds[" ".join(phrase.split())].append(kind)
    return build_table(keys_of(list(kinds))), np.array([functools.reduce(operator.or_, k) for k in kinds.values()])


def find_cues(batch: Batch, bounds: np.ndarray) -> np.ndarray:
    cues = np.empty(len(batch.words.key), np.int64)
    mark_cues(*_lexicon(), batch.words, batch.tags, batch.first_keys, bounds, cues)
    return cues


def find_guards(batch: Batch, bounds: np.ndarray, cues: np.ndarray, *, meaning: bool = True) -> Guards:
    """The constraints on each run of words in `bounds`."""
    count = len(cues)
    guards = Guards(np.empty(count, np.int64), np.empty(count, np.int64), *np.zeros((2, count), np.bool_))
    apply_rules(batch.points, batch.words, batch.tags, cues, bounds, meaning, guards, np.empty(count, np.int64))
    return guards
