"""What tells whether a word of an article would be in its lead: its place, its significance and its company."""

from functools import cached_property

import numpy as np

from native.text import kinds
from reducer.articles.references import points_back
from reducer.text.alphabet import is_line_break
from reducer.text.analysis import Batch
from reducer.text.composing import composed
from reducer.text.runs import indices_of_runs, sum_runs

# A longer text is read as several articles, so that a book's first pages do not count for everything.
_MOST_SENTENCES = 80
_OPENING_SENTENCES = 3


class Articles:
    """Some runs of a batch's sentences. Arrays have an entry for each of their words, but for punctuation."""

    def __init__(self, batch: Batch, firsts: np.ndarray, ends: np.ndarray) -> None:
        self.batch, counts = batch, ends - firsts
        self.sentences = indices_of_runs(firsts, counts)
        self.texts = np.arange(len(counts)).repeat(counts)  # of each sentence
        parts = -(-counts // _MOST_SENTENCES)
        part = (self.sentences - firsts[self.texts]) * parts[self.texts] // counts[self.texts]
        self._articles = (parts.cumsum() - parts)[self.texts] + part
        self.places = np.arange(len(part)) - self._articles.searchsorted(self._articles)  # of each in its article

        sizes = batch.bounds[self.sentences + 1] - batch.bounds[self.sentences]
        words = indices_of_runs(batch.bounds[self.sentences], sizes)
        spoken = batch.words.shape[words] < kinds.COMMA
        self.words, self.sentence = words[spoken], np.arange(len(sizes)).repeat(sizes)[spoken]
        self.article, self.keys = self._articles[self.sentence], batch.words.key[self.words]
        self.syllables = batch.word_tokens[self.words + 1] - batch.word_tokens[self.words]
        self.kind, self.firsts = number_kinds(self.keys, self.article)  # the same word in the same article
        self.word_places = np.arange(len(self.words)) - self.sentence.searchsorted(self.sentence)

    @cached_property
    def spelt(self) -> list[str]:
        """Each sentence, as the models read it."""
        batch = self.batch
        starts, ends = batch.words.start[batch.bounds[:-1]], batch.words.end[batch.bounds[1:] - 1]
        spans = zip(starts[self.sentences].tolist(), ends[self.sentences].tolist(), strict=True)
        return [composed(batch.restored[start:end]) for start, end in spans]

    @cached_property
    def points_back(self) -> np.ndarray:
        return np.array(list(map(points_back, self.spelt)), np.bool_)

    @cached_property
    def opens_line(self) -> np.ndarray:
        words, firsts = self.batch.words, self.batch.bounds[self.sentences]
        breaks = np.flatnonzero(is_line_break(self.batch.points))
        return (breaks.searchsorted(words.end[firsts - 1]) != breaks.searchsorted(words.start[firsts])) | (firsts == 0)

    @cached_property
    def is_name(self) -> np.ndarray:
        shape, tags = self.batch.words.shape[self.words], self.batch.tags[self.words]
        return ((shape == kinds.TITLE) & ((self.word_places > 0) | (tags == kinds.NAME))) | (shape == kinds.CAPS)

    def per_sentence(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.sentence, values, len(self.sentences))

    @cached_property
    def tokens(self) -> tuple[np.ndarray, np.ndarray]:
        """Each syllable's key, and its word."""
        tokens = indices_of_runs(self.batch.word_tokens[self.words], self.syllables)
        return self.batch.tokens.key[tokens], np.arange(len(self.words)).repeat(self.syllables)

    def features(self, known: np.ndarray, roles: np.ndarray) -> np.ndarray:
        """[feature, word], given each word's `Worth.known` and each sentence's `Roles.chances`."""
        prior, rarity, company, echo = known
        batch, words, sentence, kind = self.batch, self.words, self.sentence, self.kind
        counts, place = np.bincount(self._articles), self.places
        sizes = np.maximum(self.per_sentence(np.ones(len(words))), 1)
        times, first = np.bincount(kind)[kind], self.firsts[kind]
        last = np.zeros(len(self.firsts), np.int64)
        last[kind] = sentence
        offset = np.arange(len(words)) - self.article.searchsorted(self.article)
        shape, is_topic, debut = batch.words.shape[words], batch.is_topic[words], place[sentence[first]]
        significance = rarity * np.log(times) / 4
        weights = np.maximum(self.per_sentence(rarity), 1)
        stops = sum_runs(batch.words.shape == kinds.STOP, batch.bounds)[self.sentences]
        again, total = count_earlier(self.keys, sentence), np.bincount(self.article, minlength=len(counts)).clip(1)
        spread, (syllables, owners) = np.log(np.bincount(kind, again == 0))[kind], self.tokens
        central = self.per_sentence(rarity * spread * (again == 0)) / sizes
        inside, pairs = self.word_places > 0, self.keys * np.uint64(3) + np.roll(self.keys, 1)
        paired = np.log(_times(np.where(inside, pairs, 0), self.article)) * inside
        of_articles = [
            np.log(total) - 5.5,
            *(np.bincount(self.article, each, len(counts)) / total for each in (company, prior + 1)),
            np.bincount(self._articles, central) / counts.clip(1),
            np.maximum.reduceat(central, np.flatnonzero(place == 0)),
        ]
        of_sentences = [
            *(each[self._articles] for each in of_articles),
            *roles,
            central,
            np.log1p(place),
            place == 0,
            place / counts[self._articles],
            np.log(counts[self._articles]) - 3,
            np.log(sizes) - 3,
            stops > 0,
            self.per_sentence(significance) / sizes,
            self.per_sentence(significance * is_topic) / sizes,
            self.per_sentence(rarity * (times > 1)) / weights,
            self.per_sentence(rarity * (debut == 0)) / weights,
            self.per_sentence(rarity * (debut < _OPENING_SENTENCES)) / weights,
            self.per_sentence(prior) / sizes + 1,
            self.per_sentence(company) / sizes,
            self.per_sentence(company) / 20,
            np.append(company, 0)[sentence.searchsorted(np.arange(len(sizes)))],
        ]
        of_words = [
            prior + 1,
            rarity / 4,
            company,
            echo + 1,
            np.log(times),
            spread,
            np.minimum(again, 2),
            np.bincount(owners, np.log(_times(syllables, self.article[owners]))) / self.syllables,
            np.bincount(kind, 1 / (1 + place[sentence]))[kind],
            paired,
            np.roll(paired, -1),
            *(np.roll(each, 1) * inside for each in (prior + 1, significance)),
            *(np.roll(each * inside, -1) for each in (prior + 1, significance)),
            np.log1p(self.word_places) - 2,
            significance,
            np.log1p(debut),
            np.log1p(offset[first]) / 2 - 2,
            (last[kind] - sentence[first]) / counts[self.article],
            first == np.arange(len(words)),
            self.word_places / sizes[sentence],
            np.minimum(self.syllables, 4) - 1,
            is_topic,
            batch.is_predicate[words],
            (shape == kinds.TITLE) | (shape == kinds.CAPS),
            shape == kinds.NUMBER,
        ]
        return np.vstack([np.array(of_sentences, np.float32)[:, sentence], np.array(of_words, np.float32)])


def number_kinds(keys: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A number for each entry, the same where its key and group are; and each number's first entry."""
    _, firsts, numbers = np.unique(keys + groups.astype(np.uint64), return_index=True, return_inverse=True)
    return numbers, firsts


def count_earlier(keys: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each entry, how many before it have its key and group."""
    numbers, earlier = number_kinds(keys, groups)[0], np.empty(len(keys), np.int64)
    order = numbers.argsort(kind="stable")
    earlier[order] = np.arange(len(keys)) - numbers[order].searchsorted(numbers[order])
    return earlier


def _times(keys: np.ndarray, groups: np.ndarray) -> np.ndarray:
    numbers = number_kinds(keys, groups)[0]
    return np.bincount(numbers)[numbers]
