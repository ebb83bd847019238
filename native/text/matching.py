"""Words as the ids of an n-gram model."""

import numpy as np

from native.hashing import BASE, find
from native.jit import kernel, step
from native.ngram.words import UNKNOWN


@step
def _find_id(cased_table: np.ndarray, table: np.ndarray, cased: np.uint64, key: np.uint64) -> np.int64:
    found = find(cased_table, cased)
    return found if found >= 0 else find(table, key)


@kernel
def match_words(
    cased_table: np.ndarray,
    table: np.ndarray,
    cased: np.ndarray,
    keys: np.ndarray,
    word_tokens: np.ndarray,
    ids: np.ndarray,
    starts: np.ndarray,
) -> None:
    """Fill `ids`, and `starts` with each word's first, from the tokens' `cased` keys and `keys`."""
    starts[0] = count = 0
    for word in range(len(starts) - 1):
        tokens = range(word_tokens[word], word_tokens[word + 1])
        whole_cased = whole = np.uint64(0)
        for at in tokens:
            whole_cased, whole = whole_cased * BASE + cased[at], whole * BASE + keys[at]
        ids[count] = _find_id(cased_table, table, whole_cased, whole)
        if ids[count] >= 0:
            count += 1
        else:
            for at in tokens:
                ids[count] = max(_find_id(cased_table, table, cased[at], keys[at]), UNKNOWN)
                count += 1
        starts[word + 1] = count
