"""A batch of texts as arrays of sentences, words and tags."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from lm.base.lines import in_blocks
from native.text import crf, kinds
from native.text.kinds import Folded, Units, empty_units
from native.text.sentences import SENTENCES, split
from native.text.tokens import tokenise
from native.text.words import join
from reducer.text.accents import restore_accents
from reducer.text.alphabet import fold_points, from_points, join_lines, phrase_keys
from reducer.text.invisibles import show_spaces
from reducer.text.languages import Survey, find_bare, find_foreign, survey_sentences
from reducer.text.tables import tables

# Large enough to spread the cost of Python's calls, small enough for the arrays to stay in the processor's cache.
_BATCH_CHARS = 100_000


@dataclass(frozen=True)
class Batch:
    """Offsets count code points of `typed` and of `points`: the texts joined by line breaks."""

    texts: Sequence[str]
    typed: np.ndarray  # what results are cut from
    points: np.ndarray  # as the models read it: with accents restored, and spaces for invisible breaks between words
    survey: Survey
    unread: np.ndarray  # the offsets of sentences without accents that could not be read as Vietnamese
    text_starts: np.ndarray  # each text's offset, then the end
    text_sentences: np.ndarray  # each text's first sentence, then the end
    bounds: np.ndarray  # each sentence's first word, then the end
    words: Units
    tokens: Units
    word_tokens: np.ndarray  # each word's first token, then the end
    again: Callable[[], "Batch"]  # makes the same batch, and holds none of its arrays

    @cached_property
    def readings(self) -> dict[object, list[Any]]:
        """For each network, what it has made of some of the sentences."""
        return {}

    @cached_property
    def tags(self) -> np.ndarray:
        """Each word's index in `TAGS`."""
        return tag_words(self)

    @cached_property
    def is_foreign(self) -> np.ndarray:
        """For each sentence, whether it cannot be read as Vietnamese, so that no cut could be trusted."""
        return find_foreign(self.points, self.tokens, self.survey, self.word_tokens[self.bounds], self.unread)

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

    @cached_property
    def restored(self) -> str:
        """`joined`, as the models read it."""
        return self.joined if self.points is self.typed else from_points(self.points[: len(self.joined)])

    def spellings(self, first: int = 0, end: int | None = None, *, restored: bool = False) -> list[str]:
        """Words as the user typed them, or as the models read them."""
        text = self.restored if restored else self.joined
        spans = zip(self.words.start[first:end].tolist(), self.words.end[first:end].tolist(), strict=True)
        return [text[start:stop] for start, stop in spans]

    @cached_property
    def typed_tokens(self) -> Units:
        """The tokens, with the keys that they have without restored accents."""
        if self.points is self.typed:
            return self.tokens
        places = np.flatnonzero(self.points != self.typed)
        places = places[self.points[places] != ord(" ")]
        changed = np.unique(self.tokens.start.searchsorted(places, "right") - 1)
        spans = zip(self.tokens.start[changed].tolist(), self.tokens.end[changed].tolist(), strict=True)
        cased, key = self.tokens.cased.copy(), self.tokens.key.copy()
        cased[changed], key[changed] = phrase_keys(tables().alphabet, [self.joined[start:end] for start, end in spans])
        return self.tokens._replace(cased=cased, key=key)

    @property
    def typed_keys(self) -> np.ndarray:
        """For finding the user's own phrases."""
        return self.typed_tokens.key


class _Split(NamedTuple):
    tokens: Units
    survey: Survey
    bounds: np.ndarray  # each sentence's first token, then the end
    text_sentences: np.ndarray


def analyse(texts: Sequence[str], mode: int = SENTENCES) -> Batch:
    """Split and segment. `mode` is one of those in `native.text.sentences`."""
    alphabet, _, segmenter, _ = tables()
    points = typed = join_lines(texts)
    folded = fold_points(alphabet, points)
    if len(folded.letters) < len(typed) and (points := show_spaces("\n".join(texts), typed)) is not typed:
        folded = fold_points(alphabet, points)
    text_starts = np.array([0, *accumulate(len(text) + 1 for text in texts)])
    tokens, survey, bounds, text_sentences = _split(points, folded, text_starts, mode)

    unread = find_bare(tokens, survey, bounds, text_sentences)
    if len(unread):
        restored, unread = restore_accents(points, folded, tokens, survey.traits, bounds, unread)
        if not np.array_equal(restored, points):
            points = restored
            tokens, survey, bounds, text_sentences = _split(points, fold_points(alphabet, points), text_starts, mode)

    count = len(tokens.key)
    words, word_tokens = empty_units(count), np.empty(count + 1, np.int64)
    count = join(tokens, bounds, _label(segmenter, tokens, bounds), words, word_tokens)
    words = words.first(count)
    again = partial(analyse, texts, mode)
    layout = text_starts, text_sentences, bounds, words, tokens, word_tokens[: count + 1]
    return Batch(texts, typed, points, survey, unread, *layout, again)


def _split(points: np.ndarray, folded: Folded, text_starts: np.ndarray, mode: int) -> _Split:
    alphabet, spelling, _, _ = tables()
    tokens, line_starts = empty_units(len(points)), np.empty(len(points), np.bool_)
    count = tokenise(alphabet, spelling, folded, tokens, line_starts)
    tokens = tokens.first(count)
    text_tokens = tokens.start.searchsorted(text_starts.astype(np.int32))
    bounds = np.empty(count + 1, np.int64)
    bounds = bounds[: split(points, spelling.traits, tokens, line_starts, text_tokens, mode, bounds) + 1]
    return _Split(tokens, survey_sentences(points, tokens, bounds), bounds, bounds.searchsorted(text_tokens))


def tag_words(batch: Batch) -> np.ndarray:
    """Threads call this directly: before Python 3.12, `Batch.tags` holds a lock that all batches share."""
    return _label(tables().tagger, batch.words, batch.bounds)


def in_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    return in_blocks(texts, _BATCH_CHARS)


def _label(model: crf.Crf, units: Units, bounds: np.ndarray) -> np.ndarray:
    found = np.empty(len(units.key), np.uint8)
    longest = len(found) if len(bounds) <= 2 else int((bounds[1:] - bounds[:-1]).max())
    scores = np.empty(longest * len(model.moves) + model.rows.shape[1], np.float32)
    crf.label(model, units, bounds, np.empty(longest * crf.PICKS, np.int32), scores, found)
    return found
