"""What each word adds to a summary of its article."""

import functools
from pathlib import Path

import numpy as np

from lm.base import store
from lm.base.files import StrPath
from native.hashing import build_table, find_all
from native.layers.dense import affine
from native.layers.packing import Dense, aligned, empty, new_tile, pack_affine
from native.simd import LANES
from reducer.articles.features import Articles, count_earlier
from reducer.text.tables import keys_of, unpack_words

BUNDLED_WORTH = Path(__file__).parents[1] / "bundled" / "worth"
_KIND, _VERSION = "worth", 1
_WORDS_AT_ONCE = 4096
_SHORT, _FAVOUR = 4, 0.06  # against a sentence of few syllables; for a first one, and against one that points back


class Worth:
    """A layer's last column is its bias. `known` has a column for each of `words`, and then for any other.

    Its rows are the log odds that a lead takes the word from an article that has it once; its log rarity; how much
    more than usual a lead takes from the sentences that it is in; and the odds where an article repeats it.
    """

    def __init__(self, arrays: store.Arrays) -> None:
        self._arrays, self._table = arrays, build_table(keys_of(unpack_words(arrays["words"])))
        layers = arrays["hidden"], np.pad(arrays["output"], ((0, LANES - 1), (0, 0)))
        self._hidden, self._output = (pack_affine(layer[:, :-1], layer[:, -1]) for layer in layers)

    @classmethod
    @functools.cache
    def bundled(cls) -> "Worth":
        return cls(store.load(BUNDLED_WORTH, _KIND, _VERSION)[1])

    def save(self, folder: StrPath) -> None:
        store.save(folder, _KIND, _VERSION, {}, self._arrays)

    def of(self, articles: Articles, roles: np.ndarray) -> np.ndarray:
        """For each word, the syllables that it can be expected to add to what a summary shares with a lead."""
        features = articles.features(self._arrays["known"][:, find_all(self._table, articles.keys)], roles).T
        parts = np.split(features, range(_WORDS_AT_ONCE, len(features), _WORDS_AT_ONCE))
        odds = [_apply(self._output, _apply(self._hidden, aligned(part), 0.0), -np.inf)[:, 0] for part in parts]
        chances = 1 / (1 + np.exp(-np.concatenate(odds, dtype=np.float64)))
        worth, is_first = chances * articles.syllables, articles.places == 0

        # The best sentence nearly always stays, so its words count elsewhere only if the lead has them twice.
        density = articles.per_sentence(worth) / (articles.per_sentence(articles.syllables) + _SHORT)
        density += _FAVOUR * (is_first.astype(float) - articles.points_back)
        is_best = np.isin(articles.sentence, np.lexsort((-density, is_first.cumsum()))[is_first])
        return worth * np.where(np.isin(articles.kind, articles.kind[is_best]) & ~is_best, chances, 1)


def find_freshness(articles: Articles, is_aside: np.ndarray) -> np.ndarray:
    """For each sentence, from 1 down to 0 where the story has already had all its phrases of three words."""
    sentence, keys = articles.sentence, articles.keys
    inside = np.append(sentence[2:] == sentence[:-2], [False] * min(len(keys), 2)).astype(np.bool_)
    phrases = np.where(inside, keys * np.uint64(9) + np.roll(keys, -1) * np.uint64(3) - np.roll(keys, -2), 0)
    order, said = np.argsort(is_aside[sentence], kind="stable"), np.empty(len(keys), np.bool_)
    said[order] = count_earlier(phrases[order], articles.texts[sentence[order]]) > 0
    return 1 - (articles.per_sentence(said & inside) / np.maximum(articles.per_sentence(inside), 1)) ** 2


def _apply(layer: Dense, inputs: np.ndarray, floor: float) -> np.ndarray:
    outputs = empty((len(inputs), layer.width))
    affine(len(inputs), *layer, (inputs, 0, 0), (outputs, 0, 0), floor, new_tile())
    return outputs
