"""Whether a sentence can follow a gap, leans on what came before, or is no part of the story."""

import functools
import re
from pathlib import Path

import numpy as np

from lm.base import store
from lm.base.files import StrPath
from native.hashing import build_table, find_all
from native.text import kinds
from reducer.articles.features import Articles
from reducer.text.runs import sum_runs
from reducer.text.tables import keys_of, unpack_words

BUNDLED_ROLES = Path(__file__).parents[1] / "bundled" / "roles"
_KIND, _VERSION = "roles", 1
STANDS, LEANS, ASIDE = range(3)
# Captions, sources and links to other articles.
CREDIT = re.compile(
    r"(?:^\W*|[(\-–] ?)(?:Ảnh|Hình|Nguồn|Video|Clip|Đồ họa)(?: minh h\w+| ?:)|^\W*(?:Xem|Đọc) (?:thêm|video|clip)\b"
    r"|^\W*Theo(?: [\w./-]+){1,3}\W*$|> ?>|&gt;|\(\d\d?/\d\d?/\d{4}\)$"
)
_OPENING_WORDS = 7
SLOTS = 4  # a word is weighed as the first, the second, one of the opening, and anywhere


class Roles:
    """A linear model. `weights` has a row for each of the `cues`' columns, and then for each of the `measures`."""

    def __init__(self, arrays: store.Arrays) -> None:
        self._arrays, words = arrays, unpack_words(arrays["words"])
        self._table, self._words = build_table(keys_of(words)), len(words)

    @classmethod
    @functools.cache
    def bundled(cls) -> "Roles":
        return cls(store.load(BUNDLED_ROLES, _KIND, _VERSION)[1])

    def save(self, folder: StrPath) -> None:
        store.save(folder, _KIND, _VERSION, {}, self._arrays)

    def cues(self, articles: Articles) -> tuple[np.ndarray, np.ndarray]:
        """The sentence and column of each. Names, numbers and rare words are known only by their tags."""
        batch, words, place = articles.batch, articles.words, articles.word_places
        known = np.where(articles.is_name, -1, find_all(self._table, articles.keys))
        known = np.where(known < 0, self._words + batch.tags[words].astype(np.int64), known)
        slots = place == 0, place == 1, place < _OPENING_WORDS, place >= 0
        return (
            np.concatenate([articles.sentence[slot] for slot in slots]),
            np.concatenate([SLOTS * known[slot] + number for number, slot in enumerate(slots)]),
        )

    def chances(self, articles: Articles) -> np.ndarray:
        """[role, sentence]"""
        weights, (sentences, columns), values = self._arrays["weights"], self.cues(articles), measures(articles)
        odds = np.array([np.bincount(sentences, each, len(articles.sentences)) for each in weights[columns].T], float)
        for weight, value in zip(weights[-len(values) :], values, strict=True):
            odds += weight[:, None] * value  # a product of matrices would round by the batch's size
        odds = np.exp(odds - odds.max(0))
        return odds / odds.sum(0)


def measures(articles: Articles) -> np.ndarray:
    """[measure, sentence]: its form, its place, and where its nouns were first met."""
    batch, sentence, place, count = articles.batch, articles.sentence, articles.places, articles.per_sentence
    firsts, ends = batch.bounds[articles.sentences], batch.bounds[articles.sentences + 1]
    shape, sizes = batch.words.shape, np.maximum(count(articles.syllables), 1)
    debut = place[sentence[articles.firsts[articles.kind]]]
    is_new, is_noun = debut == place[sentence], batch.is_topic[articles.words]
    ages = is_new, ~is_new & (debut < 2), ~is_new & (debut >= 2), (debut == place[sentence] - 1) & (debut >= 1)
    early = articles.word_places < _OPENING_WORDS
    sorts = is_noun, is_noun & early, articles.is_name, articles.is_name & early
    is_last = np.append(place[1:] == 0, True)[: len(place)]
    stopped = sum_runs((shape == kinds.STOP) | (shape == kinds.ELLIPSIS), batch.bounds)[articles.sentences] > 0
    commas = sum_runs(shape == kinds.COMMA, batch.bounds)[articles.sentences]
    is_short = (sizes < 22) & articles.opens_line & np.roll(articles.opens_line, -1)
    return np.array(
        [
            *(np.log1p(count(sort & age)) for sort in sorts for age in ages),
            np.ones(len(place)),
            np.log(sizes) - 3,
            np.log1p(place) - 2,
            place == 0,
            (place == 0) & is_short,
            (place == 0) * (np.log(sizes) - 3),
            (place == 1) & np.roll(is_short, 1),
            is_last,
            is_last & ~stopped,
            is_short,
            is_short * count(np.bincount(articles.kind)[articles.kind] > 1) / sizes,
            stopped,
            commas == 0,
            articles.opens_line,
            shape[firsts] == kinds.DASH,
            shape[ends - 1] == kinds.COLON,
            sum_runs((shape == kinds.OPEN_QUOTE) | (shape == kinds.CLOSE_QUOTE), batch.bounds)[articles.sentences] % 2,
            shape[firsts] == kinds.OPEN_QUOTE,
            count(batch.is_predicate[articles.words]) == 0,
            count(articles.is_name * articles.syllables) / sizes,
            count(articles.is_name & is_new & (articles.syllables > 2)) > 0,
            count(articles.is_name & early & (articles.syllables == 1)) > 0,
            np.log1p(count(shape[articles.words] == kinds.NUMBER)),
            articles.points_back,
            np.roll(articles.points_back, 1) & (place > 0),
        ],
        np.float32,
    )
