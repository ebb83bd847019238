"""Finding words in an n-gram model's vocabulary, whatever its case, tone placement or unit."""

import numpy as np

from lm.model import LanguageModel
from native.hashing import build_table
from native.search.ngrams import WordIds
from native.text.matching import match_words
from reducer.text.alphabet import phrase_keys
from reducer.text.analysis import Batch
from reducer.text.tables import tables


class Vocabulary:
    def __init__(self, model: LanguageModel) -> None:
        cased, keys = phrase_keys(tables().alphabet, model.words)
        ids = np.argsort(-model.tables.unigrams[:, 0], kind="stable")  # of several spellings, the commonest wins
        ids = ids[(ids != model.start_id) & (ids != model.end_id)]
        self._cased, self._folded = build_table(cased[ids], ids), build_table(keys[ids], ids)

    def spell(self, batch: Batch, *, as_typed: bool = False) -> WordIds:
        """Each word's id: as it is written, or else in any case, or else an id for each of its syllables.

        `as_typed` leaves out the accents that the analysis restored.
        """
        tokens = batch.typed_tokens if as_typed else batch.tokens
        ids, starts = np.empty(len(tokens.key), np.int32), np.empty(len(batch.word_tokens), np.int64)
        match_words(self._cased, self._folded, tokens.cased, tokens.key, batch.word_tokens, ids, starts)
        return WordIds(ids[: starts[-1]], starts)
