"""Accents for text that was typed without them. Only the models see them."""

import functools
import unicodedata
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lm.model import LanguageModel
from native.hashing import build_table
from native.ngram.query import Tables
from native.text.accents import LONGEST, Choices, Readings, choose_accents, empty_nodes
from native.text.kinds import CAPITAL, CAPS, LOWER, Folded, Units
from reducer.text.alphabet import from_points, to_points
from reducer.text.languages import is_accented, is_plain
from reducer.text.runs import indices_of_runs, pick_runs, sum_runs
from reducer.text.tables import keys_of, tables

BUNDLED_NGRAMS = Path(__file__).parent.parent / "bundled" / "ngrams"

# To miss one of these turns a sentence into its opposite, or a guess into a fact.
_CUES = "không chưa chẳng chả đừng chớ khó nếu bị cấm hủy hoãn dừng ngừng suýt sẽ sắp cựu phó"
# Common English words that are also Vietnamese syllables without their accents.
_ENGLISH = "a am an at be but can cat cut do go got hat he hi hit hot i in it let man may me my no not oh on run "
_ENGLISH += "sat say see sit so son song sun than that the them then thin ten to too top up"
# In log10. A cue must be this much less likely than what was chosen in its place.
_CUE_MARGIN = 2.0
_CLOSE_MARGIN, _MOST_CLOSE = 1.0, 0.33  # the share of syllables that may be close calls
_LEAST_SCORE = -3.6  # for the mean syllable; English that happens to be spelt like Vietnamese scores less
_STRANGE, _NAME = 1.5, 0.4  # what a word that is no syllable counts against that
_OPERATORS = to_points("=<>#_{\\|")


class _Restorer(NamedTuple):
    model: Tables
    readings: Readings
    letters: np.ndarray  # of all the model's syllables, each followed by a space
    letter_starts: np.ndarray


@functools.cache
def _bare_letters() -> np.ndarray:
    """For each Latin letter, the same without its accents."""
    letters = "".join(unicodedata.normalize("NFD", chr(point))[0] for point in range(ord("ỹ") + 1))
    return to_points(letters.replace("đ", "d").replace("Đ", "D"))


def _bare(points: np.ndarray) -> np.ndarray:
    return np.where(points < len(_bare_letters()), _bare_letters().take(points, mode="clip"), points)


@functools.cache
def _restorer() -> _Restorer:
    model = LanguageModel.load(BUNDLED_NGRAMS)
    words = model.words
    listed = " ".join(words)
    spelled = listed.replace("_", " ")
    letters, counts = to_points(spelled + " "), np.array([word.count("_") + 1 for word in words])
    keys, bare_keys = keys_of(words), keys_of(from_points(_bare(to_points(listed))).split(" "))

    ids = np.argsort(-model.tables.unigrams[:, 0], kind="stable")
    ids = ids[np.sort(np.unique(keys[ids], return_index=True)[1])]  # of two tone placements, the commoner
    ids = ids[(ids > model.end_id) & (counts[ids] <= LONGEST)]
    accented = ids[keys[ids] != bare_keys[ids]]  # a word that was typed with its accents is read as it stands
    ids, typed = np.concatenate((ids, accented)), np.concatenate((bare_keys[ids], keys[accented]))
    order = np.argsort(typed, kind="stable")
    distinct, rows = np.unique(typed[order], return_index=True)
    readings = Readings(
        build_table(distinct),
        np.append(rows, len(ids)),
        ids[order],
        counts.cumsum() - counts,
        keys_of(spelled.split(" ")),
        np.isin(keys, keys_of(_CUES.split())),
        np.array([model.start_id, model.end_id]),
    )
    return _Restorer(model.tables, readings, letters, np.append(0, np.flatnonzero(letters == ord(" ")) + 1))


def choose(tokens: Units, bounds: np.ndarray) -> Choices:
    restorer, count = _restorer(), len(tokens.key)
    choices = Choices(np.empty(count, np.int64), *np.empty((3, count)))
    choose_accents(restorer.model, restorer.readings, tokens, bounds, empty_nodes(), choices)
    return choices


def restore_accents(
    points: np.ndarray, folded: Folded, tokens: Units, traits: np.ndarray, bounds: np.ndarray, sentences: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`points` with accents on `sentences`, and the offsets of those that are unsure or are not Vietnamese."""
    places, bounds = pick_runs(bounds, sentences)
    tokens, traits = Units(*(array[places] for array in tokens)), traits[places]
    choices, plain, lower = choose(tokens, bounds), is_plain(traits), tokens.shape == LOWER
    common = lower.copy()  # not a name
    common[bounds[:-1]] = tokens.shape[bounds[:-1]] <= CAPS
    known = plain | is_accented(traits)
    judged = lower | known

    shortfall = np.where(known, _LEAST_SCORE - choices.score, np.where(lower, _STRANGE, _NAME * (tokens.shape <= CAPS)))
    shortfall += _STRANGE * np.isin(points[tokens.start], _OPERATORS)
    is_vietnamese = np.add.reduceat(shortfall, bounds[:-1]) < 0
    only_vietnamese = sum_runs(known & ~np.isin(tokens.key, keys_of(_ENGLISH.split())), bounds)
    is_vietnamese &= 2 * only_vietnamese > sum_runs(judged, bounds)
    missed_cue = sum_runs(common & (choices.cue_margin < _CUE_MARGIN), bounds) > 0
    close_calls = sum_runs(common & (choices.margin < _CLOSE_MARGIN), bounds)
    unsure = missed_cue | (close_calls > 1 + _MOST_CLOSE * sum_runs(judged, bounds))

    respelt = plain & (choices.syllable >= 0) & is_vietnamese.repeat(np.diff(bounds))
    points = _respell(points, folded, tokens.start[respelt], choices.syllable[respelt])
    return points, tokens.start[bounds[:-1]][unsure | ~is_vietnamese]


def _respell(points: np.ndarray, folded: Folded, starts: np.ndarray, syllables: np.ndarray) -> np.ndarray:
    """Letter for letter and in the same case, so that every offset holds for the user's text too."""
    _, _, letters, letter_starts = _restorer()
    lengths, alphabet = np.diff(letter_starts)[syllables] - 1, tables().alphabet
    new = letters[indices_of_runs(letter_starts[syllables], lengths)]
    places = indices_of_runs(folded.origin.searchsorted(starts), lengths)
    new = np.where(folded.kinds[places] == CAPITAL, alphabet.upper.take(new, mode="clip"), new)
    same = _bare(new) == folded.letters[places]
    points = points.copy()
    points[folded.origin[places[same]]] = new[same]
    return points
