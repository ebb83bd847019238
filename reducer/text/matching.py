"""Finding words in an n-gram model's vocabulary, whatever its case, tone placement or unit."""

import numpy as np

from lm.model import LanguageModel
from native.hashing import build_table, find_all
from native.search.ngrams import WordIds
from reducer.text.alphabet import phrase_keys
from reducer.text.analysis import Batch
from reducer.text.tables import tables


class Vocabulary:
    def __init__(self, model: LanguageModel) -> None:
        cased, keys = phrase_keys(tables().alphabet, model.words)
        ids = np.argsort(-model.tables.unigrams[:, 0], kind="stable")  # of several spellings, the commonest wins
        ids = ids[(ids != model.start_id) & (ids != model.end_id)]
        self._cased, self._folded = build_table(cased[ids], ids), build_table(keys[ids], ids)
        self._unknown_id = model.unknown_id

    def spell(self, batch: Batch) -> WordIds:
        """Each word's id: as it is written, or else in any case, or else an id for each of its syllables."""
        words = self._find(batch.words.cased, batch.words.key)
        counts = batch.word_tokens[1:] - batch.word_tokens[:-1]
        ids = self._find(batch.tokens.cased, batch.tokens.key)
        ids[ids < 0] = self._unknown_id
        known = words >= 0
        used = (~known).repeat(counts)
        heads = batch.word_tokens[:-1][known]
        ids[heads], used[heads] = words[known], True
        return WordIds(ids[used], np.concatenate(([0], np.where(known, 1, counts).cumsum())))

    def _find(self, cased: np.ndarray, keys: np.ndarray) -> np.ndarray:
        ids = find_all(self._cased, cased)
        missing = ids < 0
        ids[missing] = find_all(self._folded, keys[missing])
        return ids
