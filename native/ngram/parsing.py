"""Reading the lines of an ARPA file's sections."""

import numpy as np

from native.jit import kernel, step
from native.ngram.bits import load_eight
from native.ngram.query import extend_key
from native.ngram.words import ARPA_SEPARATORS, NEWLINE, PADDING, SPACE, scan_word, slot_of

# What can be wrong with a line.
FINE, BAD_PROBABILITY, TOO_FEW_WORDS, UNLISTED_WORD, BAD_ENDING, UNLISTED_CONTEXT = range(6)

_MINUS, _PLUS, _POINT, _ZERO, _E = b"-+.0e"
_INF, _INFINITY, _LOWER_CASE = (int.from_bytes(word, "little") for word in (b"inf", b"infinity", b" " * 8))
_POWERS = 10.0 ** np.arange(-64, 65)


@step
def _skip_blanks(text: np.ndarray, at: int) -> int:
    while text[at] <= SPACE and text[at] != NEWLINE and (ARPA_SEPARATORS >> text[at]) & 1:
        at += 1
    return at


@step
def _digits(text: np.ndarray, at: int, value: float) -> tuple[int, float]:
    while 0 <= text[at] - _ZERO <= 9:
        value = value * 10 + (text[at] - _ZERO)
        at += 1
    return at, value


@step
def _number(text: np.ndarray, at: int) -> tuple[int, float]:
    """The end and the value of a decimal number; the value is NaN if there is none."""
    sign = -1.0 if text[at] == _MINUS else 1.0
    start = at + (text[at] == _MINUS or text[at] == _PLUS)
    letters = np.int64(load_eight(text, start)) | _LOWER_CASE
    if letters & 0xFFFFFF == _INF:
        return start + (8 if letters == _INFINITY else 3), sign * np.inf
    at, value = _digits(text, start, 0.0)
    whole, decimals, exponent = at - start, 0, 0.0
    if text[at] == _POINT:
        start = at + 1
        at, value = _digits(text, start, value)
        decimals = at - start
    if text[at] | 32 == _E:
        negative = text[at + 1] == _MINUS
        at, exponent = _digits(text, at + 1 + (negative or text[at + 1] == _PLUS), 0.0)
        exponent = -exponent if negative else exponent
    if whole + decimals == 0 or text[at] > SPACE:
        return at, np.nan
    return at, sign * value * _POWERS[int(min(max(exponent - decimals, -64.0), 64.0)) + 64]


@step
def _key(words: np.ndarray, length: int) -> np.uint64:
    key = np.uint64(words[length - 1])
    for place in range(length - 2, -1, -1):
        key = extend_key(key, words[place])
    return key


@kernel
def parse_ngrams(
    text: np.ndarray, slots: np.ndarray, words: np.ndarray, keys: np.ndarray, weights: np.ndarray
) -> tuple[int, int, int]:
    """Parse n-grams of `len(words)` words, which is scratch space.

    The two rows of `keys` get each n-gram's key and its context's; those of `weights`, its probability and back-off.
    Returns how many there were, the number of lines passed, and what is wrong with the next line.
    """
    at = count = lines = 0
    while at < len(text) - PADDING:
        at = _skip_blanks(text, at)
        if text[at] != NEWLINE:
            at, prob = _number(text, at)
            if not prob <= 0:
                return count, lines, BAD_PROBABILITY
            for place in range(len(words)):
                start = _skip_blanks(text, at)
                at, hashed = scan_word(text, start, ARPA_SEPARATORS)
                if at == start:
                    return count, lines, TOO_FEW_WORDS
                words[place] = np.int64(slots[slot_of(slots, hashed), 1]) - 1
                if words[place] < 0:
                    return count, lines, UNLISTED_WORD
            at, backoff = _skip_blanks(text, at), 0.0
            if text[at] != NEWLINE:
                at, backoff = _number(text, at)
                at = _skip_blanks(text, at)
                if text[at] != NEWLINE or not backoff < np.inf:
                    return count, lines, BAD_ENDING
            keys[0, count], keys[1, count] = _key(words, len(words)), _key(words, len(words) - 1)
            weights[0, count], weights[1, count] = prob, backoff
            count += 1
        at += 1
        lines += 1
    return count, lines, FINE
