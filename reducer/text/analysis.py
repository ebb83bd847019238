"""A batch of texts as arrays of sentences, words and tags."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from lm.base.lines import in_blocks
from native.hashing import find_all
from native.text import crf, kinds
from native.text.kinds import Units, empty_units
from native.text.sentences import SENTENCES, split
from native.text.tokens import tokenise
from native.text.words import join
from reducer.text.alphabet import fold_points, join_lines
from reducer.text.tables import tables

# Large enough to spread the cost of Python's calls, small enough for the arrays to stay in the processor's cache.
_BATCH_CHARS = 100_000
_FEWEST_FOREIGN = 3


@dataclass(frozen=True)
class Batch:
    """Offsets count code points of `points`: the texts joined by line breaks."""

    texts: Sequence[str]
    points: np.ndarray
    text_starts: np.ndarray  # each text's offset, then the end
    text_sentences: np.ndarray  # each text's first sentence, then the end
    bounds: np.ndarray  # each sentence's first word, then the end
    words: Units
    tokens: Units
    word_tokens: np.ndarray  # each word's first token, then the end
    again: Callable[[], "Batch"]  # makes the same batch, and holds none of its arrays

    @cached_property
    def tags(self) -> np.ndarray:
        """Each word's index in `TAGS`."""
        return tag_words(self)

    @cached_property
    def is_foreign(self) -> np.ndarray:
        """For each sentence, whether most of its lower-case syllables are not Vietnamese, even without accents."""
        bounds, lower = self.word_tokens[self.bounds], self.tokens.shape == kinds.LOWER
        strange = sum_runs(lower & (find_all(tables().spelling.traits, self.tokens.key) < 0), bounds)
        return (strange >= _FEWEST_FOREIGN) & (2 * strange >= sum_runs(lower, bounds))

    @cached_property
    def is_topic(self) -> np.ndarray:
        return (self.tags <= kinds.LAST_NOUN) & (self.words.shape < kinds.SYMBOL)

    @cached_property
    def is_predicate(self) -> np.ndarray:
        """Verbs and adjectives."""
        return (self.tags >= kinds.VERB) & (self.tags < kinds.PRONOUN) & (self.words.shape < kinds.SYMBOL)

    @cached_property
    def first_keys(self) -> np.ndarray:
        """The key of each word's first syllable."""
        return self.tokens.key[self.word_tokens[:-1]]

    @cached_property
    def last_keys(self) -> np.ndarray:
        return self.tokens.key[self.word_tokens[1:] - 1]

    @cached_property
    def joined(self) -> str:
        return "\n".join(self.texts)

    @cached_property
    def sentence_texts(self) -> np.ndarray:
        """The text that each sentence is in."""
        return np.arange(len(self.texts)).repeat(self.text_sentences[1:] - self.text_sentences[:-1])

    def sentence(self, number: int) -> str:
        return self.joined[self.words.start[self.bounds[number]] : self.words.end[self.bounds[number + 1] - 1]]

    def spellings(self, first: int = 0, end: int | None = None) -> list[str]:
        """Words as the user typed them."""
        spans = zip(self.words.start[first:end].tolist(), self.words.end[first:end].tolist(), strict=True)
        return [self.joined[start:stop] for start, stop in spans]


def analyse(texts: Sequence[str], mode: int = SENTENCES) -> Batch:
    """Split and segment. `mode` is one of those in `native.text.sentences`."""
    alphabet, spelling, segmenter, _ = tables()
    points = join_lines(texts)
    folded = fold_points(alphabet, points)
    tokens, line_starts = empty_units(len(points)), np.empty(len(points), np.bool_)
    count = tokenise(alphabet, spelling, *folded, tokens, line_starts)
    tokens = Units(*(array[:count] for array in tokens))

    text_starts = np.cumsum([0, *(len(text) + 1 for text in texts)])
    text_tokens = tokens.start.searchsorted(text_starts.astype(np.int32))
    bounds = np.empty(count + 1, np.int64)
    bounds = bounds[: split(points, spelling.traits, tokens, line_starts, text_tokens, mode, bounds) + 1]
    text_sentences = bounds.searchsorted(text_tokens)

    words, word_tokens = empty_units(count), np.empty(count + 1, np.int64)
    count = join(tokens, bounds, _label(segmenter, tokens, bounds), words, word_tokens)
    words = Units(*(array[:count] for array in words))
    again = partial(analyse, texts, mode)
    return Batch(texts, points, text_starts, text_sentences, bounds, words, tokens, word_tokens[: count + 1], again)


def tag_words(batch: Batch) -> np.ndarray:
    """Threads call this directly: before Python 3.12, `Batch.tags` holds a lock that all batches share."""
    return _label(tables().tagger, batch.words, batch.bounds)


def in_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    return in_blocks(texts, _BATCH_CHARS)


def sum_runs(values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The sum of values[bounds[k] : bounds[k + 1]] for each k."""
    sums = np.zeros(len(values) + 1, np.int64)
    values.cumsum(out=sums[1:])
    return sums[bounds[1:]] - sums[bounds[:-1]]


def _label(model: crf.Crf, units: Units, bounds: np.ndarray) -> np.ndarray:
    longest = (bounds[1:] - bounds[:-1]).max(initial=0)
    found = np.empty(len(units.key), np.uint8)
    crf.label(model, units, bounds, np.empty(longest * len(model.moves) + model.rows.shape[1], np.float32), found)
    return found
