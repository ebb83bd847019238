"""The significance I(w) of topic words, from the document counts of a collection."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lm.base.store import Arrays, check_finite
from native.hashing import build_table, find_all
from native.search.significance import add_sentence_shares, classify
from reducer.text.analysis import Batch
from reducer.text.tables import keys_of, unpack_words


@dataclass(frozen=True)
class Topics:
    """`arrays` has `words`, `names`, `documents` [topic], and `holding` and classifier `weights` [word, topic]."""

    arrays: Arrays
    by_topic: bool  # score a text against the documents of its own topic, rather than all of them

    def check(self) -> None:
        """Kernels do not check bounds, so arrays from a file must be seen to fit together."""
        shape = (len(unpack_words(self.arrays["words"])), len(self.arrays["documents"]))
        if not self.arrays["holding"].shape == self.arrays["weights"].shape == shape:
            raise ValueError("its topic counts do not match its words")
        check_finite({f"topics.{name}": self.arrays[name] for name in ("documents", "holding", "weights")})
        documents = self.arrays["documents"]
        if documents.ndim != 1 or not len(documents) or documents.min() <= 0:
            raise ValueError("one of its topics has no documents")

    @cached_property
    def _table(self) -> np.ndarray:
        return build_table(keys_of(unpack_words(self.arrays["words"])))

    @cached_property
    def _shares(self) -> np.ndarray:
        """[word, topic], with a last row for unknown words."""
        holding, documents = self.arrays["holding"], self.arrays["documents"]
        shares = holding / documents if self.by_topic else holding.sum(1, keepdims=True) / documents.sum()
        return np.pad(shares.astype(np.float32), ((0, 1), (0, 0)))

    def classify(self, batch: Batch) -> np.ndarray:
        """Each text's topic, as an index into `names`."""
        return self._classify(batch, find_all(self._table, batch.words.key))

    def _classify(self, batch: Batch, rows: np.ndarray) -> np.ndarray:
        totals = np.zeros((len(batch.texts), len(self.arrays["documents"])), np.float32)
        classify(rows, batch.bounds[batch.text_sentences], self.arrays["weights"], totals)
        return totals.argmax(axis=1)

    def significance(self, batch: Batch) -> np.ndarray:
        """I(w) = w's share of its sentence's topic words + the share of documents that hold w; 0 for other words."""
        sizes = batch.bounds[1:] - batch.bounds[:-1]
        rows = find_all(self._table, batch.words.key)
        topic = self._classify(batch, rows)[batch.sentence_texts].repeat(sizes) if self.by_topic else 0
        scores = self._shares[rows, topic] * batch.is_topic
        slots = np.full((2 << int(sizes.max(initial=0)).bit_length(), 2), -1)
        add_sentence_shares(batch.words.key, batch.is_topic, batch.bounds, slots, scores)
        return scores
