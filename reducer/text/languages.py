"""Which sentences are Vietnamese, which were typed without accents, and which have lost them."""

import functools
import logging

import numpy as np

from native.hashing import find_all
from native.text.kinds import CAPS, CODE, IS_SYLLABLE, IS_UNACCENTED, LOWER, NUMBER, STOP, SYMBOL, TITLE, Units
from reducer.text.alphabet import is_line_break, to_points
from reducer.text.runs import pick_runs, sum_runs
from reducer.text.tables import tables

_SPELLING = IS_SYLLABLE | IS_UNACCENTED
_FEWEST_STRANGE = 3
_FEWEST_TO_EXPLAIN = 2
_FEWEST_OF_PROSE = 4
_QUOTING = to_points("\"'`#/%")


def find_traits(tokens: Units) -> np.ndarray:
    return np.maximum(find_all(tables().spelling.traits, tokens.key), 0)


def is_accented(traits: np.ndarray) -> np.ndarray:
    return traits & _SPELLING == IS_SYLLABLE


def is_plain(traits: np.ndarray) -> np.ndarray:
    """Whether each token is a Vietnamese syllable that has no accent, or lacks its own."""
    return traits & IS_UNACCENTED != 0


def find_bare(tokens: Units, traits: np.ndarray, bounds: np.ndarray, text_sentences: np.ndarray) -> np.ndarray:
    """The sentences that may be Vietnamese typed without accents."""
    every = sum_runs(is_accented(traits), bounds)
    sentences = np.flatnonzero(4 * every < np.diff(bounds))
    if not len(sentences):
        return sentences
    places, bounds = pick_runs(bounds, sentences)
    accented, traits, lower = every[sentences], traits[places], tokens.shape[places] == LOWER
    plain, stripped = is_plain(traits), sum_runs((traits & _SPELLING == IS_UNACCENTED) & lower, bounds)
    # Among accented sentences, one that is rightly spelt as it stands is taken as it stands.
    among_accents = sum_runs(every, text_sentences).repeat(np.diff(text_sentences))[sentences] > 0
    unaccented = (accented == 0) & (sum_runs(plain, bounds) > 1) & ((stripped > 0) | ~among_accents)
    return sentences[unaccented | ((stripped > accented + 1) & (sum_runs(plain & lower, bounds) > 3 * accented))]


def find_foreign(
    points: np.ndarray, tokens: Units, traits: np.ndarray, bounds: np.ndarray, unread: np.ndarray
) -> np.ndarray:
    """For each sentence. `unread` has offsets in those that are foreign whatever their spelling."""
    accented = is_accented(traits)
    foreign = _is_code(points, tokens, accented, bounds) | _lost_accents(points, tokens, traits, bounds)
    foreign[tokens.start[bounds[:-1]].searchsorted(unread, "right") - 1] = True
    sentences = np.flatnonzero(3 * sum_runs(accented & (tokens.shape == LOWER), bounds) < np.diff(bounds))
    if len(sentences):
        places, bounds = pick_runs(bounds, sentences)
        foreign[sentences] |= _is_strange(tokens.shape[places], tokens.chars[places], traits[places], bounds)
    return foreign


def _is_strange(shape: np.ndarray, chars: np.ndarray, traits: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Names say little about a sentence's language, so lower-case words decide where there are any."""
    lower, accented, known = shape == LOWER, is_accented(traits), traits & _SPELLING != 0
    strange, common = sum_runs(lower & ~known, bounds), sum_runs(lower & known, bounds)
    accents, lower_accents = sum_runs(accented, bounds), sum_runs(accented & lower, bounds)
    mostly_strange = (strange >= _FEWEST_STRANGE) & (strange >= common) & (strange > 2 * lower_accents)

    syllables = sum_runs(known & (shape <= CAPS) & (chars > 1), bounds)
    others = sum_runs(shape <= SYMBOL, bounds) - syllables
    too_few = np.where(accents > 0, strange > common + accents, (others > 0) & ((syllables < 2) | (strange > common)))
    lone_name = (sum_runs(shape < STOP, bounds) == 1) & (shape[bounds[:-1]] == TITLE)
    return mostly_strange | ((lower_accents == 0) & too_few & ~lone_name)


def _is_code(points: np.ndarray, tokens: Units, accented: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """A call or an assignment, whatever language its strings and comments are in."""
    first, second = bounds[:-1], np.minimum(bounds[:-1] + 1, bounds[1:] - 1)
    sign, attached = points[tokens.start[second]], tokens.start[second] == tokens.end[first]
    is_name = ((tokens.shape[first] == LOWER) | (tokens.shape[first] == CODE)) & ~accented[first]
    assigns = (sign == ord("=")) & (tokens.chars[second] == 1)
    is_code = is_name & (assigns | (attached & ((sign == ord("(")) | (sign == ord("[")))))
    if not is_code.any():
        return is_code
    # A sentence may open with a formula. Then its words are in no string or comment.
    quoted = sum_runs(np.isin(points[tokens.start], _QUOTING), bounds) > 0
    is_formula = ~assigns | (tokens.chars[first] == 1)
    return is_code & (quoted | ~is_formula | (sum_runs(accented, bounds) < _FEWEST_OF_PROSE))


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
    whole = (traits & _SPELLING != 0) & (tokens.chars > 1)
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
