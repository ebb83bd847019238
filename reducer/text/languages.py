"""Which sentences are Vietnamese, which were typed without accents, and which have lost them."""

import functools
import logging
from typing import NamedTuple

import numpy as np

from native.text.doubts import FEW_ACCENTS, FEW_COMMON_WORDS, MARK_IN_WORD, OPENS_AS_CODE, SPELLING, survey
from native.text.kinds import CAPS, IS_SYLLABLE, IS_UNACCENTED, LOWER, NUMBER, STOP, SYMBOL, TITLE, Units
from reducer.text.alphabet import is_line_break, to_points
from reducer.text.runs import pick_runs, sum_runs
from reducer.text.tables import tables

_FEWEST_STRANGE = 3
_FEWEST_TO_EXPLAIN = 2
_FEWEST_OF_PROSE = 4
_QUOTING = to_points("\"'`#/%")


class Survey(NamedTuple):
    traits: np.ndarray  # each token's IS_ bits
    doubts: np.ndarray  # each sentence's reasons for a closer look
    any_doubts: int  # all of them together

    def doubted(self, reason: int) -> np.ndarray:
        return (self.doubts & reason).nonzero()[0]


def survey_sentences(points: np.ndarray, tokens: Units, bounds: np.ndarray) -> Survey:
    traits, doubts = np.empty(len(tokens.key), np.int32), np.empty(len(bounds) - 1, np.uint8)
    return Survey(traits, doubts, survey(points, tables().spelling.traits, tokens, bounds, traits, doubts))


def is_accented(traits: np.ndarray) -> np.ndarray:
    return traits & SPELLING == IS_SYLLABLE


def is_plain(traits: np.ndarray) -> np.ndarray:
    """Whether each token is a Vietnamese syllable that has no accent, or lacks its own."""
    return traits & IS_UNACCENTED != 0


def find_bare(tokens: Units, surveyed: Survey, bounds: np.ndarray, text_sentences: np.ndarray) -> np.ndarray:
    """The sentences that may be Vietnamese typed without accents."""
    sentences = surveyed.doubted(FEW_ACCENTS)
    if not len(sentences):
        return sentences
    every = sum_runs(is_accented(surveyed.traits), bounds)
    places, bounds = pick_runs(bounds, sentences)
    accented, traits, lower = every[sentences], surveyed.traits[places], tokens.shape[places] == LOWER
    plain, stripped = is_plain(traits), sum_runs((traits & SPELLING == IS_UNACCENTED) & lower, bounds)
    # Among accented sentences, one that is rightly spelt as it stands is taken as it stands.
    among_accents = sum_runs(every, text_sentences).repeat(np.diff(text_sentences))[sentences] > 0
    unaccented = (accented == 0) & (sum_runs(plain, bounds) > 1) & ((stripped > 0) | ~among_accents)
    return sentences[unaccented | ((stripped > accented + 1) & (sum_runs(plain & lower, bounds) > 3 * accented))]


def find_foreign(
    points: np.ndarray, tokens: Units, surveyed: Survey, bounds: np.ndarray, unread: np.ndarray
) -> np.ndarray:
    """For each sentence. `unread` has offsets in those that are foreign whatever their spelling."""
    foreign, (traits, _, doubts) = np.zeros(len(bounds) - 1, np.bool_), surveyed
    if len(unread):
        foreign[tokens.start[bounds[:-1]].searchsorted(unread, "right") - 1] = True
    if doubts & MARK_IN_WORD:
        foreign |= _lost_accents(points, tokens, traits, bounds)
    if doubts & OPENS_AS_CODE:
        sentences = surveyed.doubted(OPENS_AS_CODE)
        places, picked = pick_runs(bounds, sentences)
        foreign[sentences] |= _is_code(points[tokens.start[places]], tokens.chars[places], traits[places], picked)
    if doubts & FEW_COMMON_WORDS:
        sentences = surveyed.doubted(FEW_COMMON_WORDS)
        places, picked = pick_runs(bounds, sentences)
        foreign[sentences] |= _is_strange(tokens.shape[places], tokens.chars[places], traits[places], picked)
    return foreign


def _is_strange(shape: np.ndarray, chars: np.ndarray, traits: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Names say little about a sentence's language, so lower-case words decide where there are any."""
    lower, accented, known = shape == LOWER, is_accented(traits), traits & SPELLING != 0
    strange, common = sum_runs(lower & ~known, bounds), sum_runs(lower & known, bounds)
    accents, lower_accents = sum_runs(accented, bounds), sum_runs(accented & lower, bounds)
    mostly_strange = (strange >= _FEWEST_STRANGE) & (strange >= common) & (strange > 2 * lower_accents)

    syllables = sum_runs(known & (shape <= CAPS) & (chars > 1), bounds)
    others = sum_runs(shape <= SYMBOL, bounds) - syllables
    too_few = np.where(accents > 0, strange > common + accents, (others > 0) & ((syllables < 2) | (strange > common)))
    lone_name = (sum_runs(shape < STOP, bounds) == 1) & (shape[bounds[:-1]] == TITLE)
    return mostly_strange | ((lower_accents == 0) & too_few & ~lone_name)


def _is_code(initials: np.ndarray, chars: np.ndarray, traits: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """For sentences that open with a call or an assignment, whatever language its strings and comments are in."""
    # A sentence may open with a formula. Then its words are in no string or comment.
    quoted = sum_runs(np.isin(initials, _QUOTING), bounds) > 0
    is_formula = (initials[bounds[:-1] + 1] != ord("=")) | (chars[bounds[:-1]] == 1)
    return quoted | ~is_formula | (sum_runs(is_accented(traits), bounds) < _FEWEST_OF_PROSE)


def _lost_accents(points: np.ndarray, tokens: Units, traits: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Lines in which an encoding put ? for the letters that it lacks. Such a mark may have split a sentence."""
    marks = np.flatnonzero((tokens.shape[:-1] >= SYMBOL) & (tokens.end[:-1] == tokens.start[1:]))
    signs = points[tokens.start[marks]]
    marks = marks[((signs == ord("?")) | (signs == ord("\ufffd"))) & (tokens.shape[marks + 1] < NUMBER)]
    if not len(marks):
        return np.zeros(len(bounds) - 1, np.bool_)
    lines = np.concatenate(([0], np.flatnonzero(is_line_break(points)) + 1))
    owned = tokens.start[marks].searchsorted(lines)
    # A question that merely lacks the space after it has a whole syllable on each side.
    whole = (traits & SPELLING != 0) & (tokens.chars > 1)
    asks = whole[marks - 1] & whole[marks + 1] & (tokens.end[marks - 1] == tokens.start[marks])
    survivors = sum_runs((points >= ord("Ạ")) & (points <= ord("ỹ")), lines)  # Western code pages have á, but not ạ
    damaged = (sum_runs(~asks, owned) > 0) & (np.diff(owned) > 2 * survivors)
    if (np.diff(owned)[damaged] >= _FEWEST_TO_EXPLAIN).any():
        _explain_loss()
    return damaged[lines.searchsorted(tokens.start[bounds[:-1]], "right") - 1]


@functools.cache
def _explain_loss() -> None:
    logging.getLogger(__name__).warning(
        "some text lost its accents on the way in (it has ? in their place), and is left whole; "
        "save it as UTF-8 and name the file, since Windows PowerShell 5.1 pipes ASCII"
    )
