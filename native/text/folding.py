"""The spelling that models see: composed, without hidden characters, with one tone placement."""

import numpy as np

from native.hashing import BASE, scramble
from native.jit import kernel, step
from native.text.kinds import CAPITAL, HIDDEN, NEWLINE, SPACE, Alphabet

FIRST_MARK = 0x300
_A, _E, _O, _Q, _U, _Y, _UNDERSCORE, _ESCAPE, _BRACKET = map(ord, "aeoquy_\x1b[")
_ETH, _CAPITAL_ETH, _D, _CAPITAL_D = map(ord, "ðÐđĐ")


@step
def is_space(kinds: np.ndarray, point: int) -> bool:
    return SPACE <= kinds[min(point, len(kinds) - 1)] <= NEWLINE


@step
def _move_tone(alphabet: Alphabet, letters: np.ndarray, end: int) -> None:
    """Respell a final oà, oè or uỳ as òa, òe or ùy. In quỳ the u is part of the consonant."""
    if letters[end - 1] >= len(alphabet.toneless) or alphabet.toneless[letters[end - 1], 0] == 0:
        return
    vowel, mark = alphabet.toneless[letters[end - 1], 0], alphabet.toneless[letters[end - 1], 1]
    glide, last = letters[end - 2] | 32, vowel | 32
    after_q = end > 2 and letters[end - 3] | 32 == _Q
    if (glide == _O and (last == _A or last == _E)) or (glide == _U and last == _Y and not after_q):
        letters[end - 2] = alphabet.composed[letters[end - 2], mark]
        letters[end - 1] = vowel


@step
def _terminal_code_end(text: np.ndarray, at: int) -> int:
    """The end of a code such as ESC [ 1 ; 31 m, which is hidden as a whole so that no cut can halve it."""
    if text[at + 1] != _BRACKET:
        return at
    end = at + 2
    while 0x30 <= text[end] <= 0x3F:
        end += 1
    return end + 1 if 0x40 <= text[end] <= 0x7E else at


@kernel
def fold(
    alphabet: Alphabet, text: np.ndarray, letters: np.ndarray, kinds: np.ndarray, origin: np.ndarray, nfc: np.ndarray
) -> int:
    """Fill in, for each visible character, its folded form, its kind, and its place in `text` and in NFC.

    `text` must end with a line break. Returns the number of characters.
    """
    count = merged = code_end = 0
    for at in range(len(text)):
        point = text[at]
        if point == _ESCAPE:
            code_end = _terminal_code_end(text, at)
        if at < code_end:
            continue
        kind = alphabet.kind[min(point, len(alphabet.kind) - 1)]
        if kind == HIDDEN:
            mark = np.int64(point) - FIRST_MARK
            if count and 0 <= mark < alphabet.composed.shape[1] and letters[count - 1] < len(alphabet.composed):
                whole = alphabet.composed[letters[count - 1], mark]
                if whole:
                    letters[count - 1] = whole
                    # After a hidden character the user's own text does not compose.
                    merged += at - merged == nfc[count - 1] + 1
            continue
        if (kind > CAPITAL or point == _UNDERSCORE) and count > 1 and letters[count - 1] > 127:
            _move_tone(alphabet, letters, count)
        letters[count] = _D if point == _ETH else _CAPITAL_D if point == _CAPITAL_ETH else point
        kinds[count], origin[count], nfc[count] = kind, at, at - merged
        count += 1
    return count


@step
def span_keys(lower: np.ndarray, letters: np.ndarray, kinds: np.ndarray, start: int, end: int) -> tuple:
    """The cased key and the key of a stretch of letters, whose syllables are parted by spaces or underscores."""
    cased = key = cased_part = key_part = np.uint64(0)
    for at in range(start, end):
        point = letters[at]
        if kinds[at] == SPACE or (point == _UNDERSCORE and start < at < end - 1):
            cased, key = (cased + scramble(cased_part)) * BASE, (key + scramble(key_part)) * BASE
            cased_part = key_part = np.uint64(0)
        else:
            cased_part = (cased_part + np.uint64(point)) * BASE
            key_part = (key_part + np.uint64(lower[point] if kinds[at] == CAPITAL else point)) * BASE
    return cased + scramble(cased_part), key + scramble(key_part)


@kernel
def line_keys(lower: np.ndarray, letters: np.ndarray, kinds: np.ndarray, ends: np.ndarray, keys: np.ndarray) -> None:
    """keys[0] and keys[1] get the cased key and the key of each line."""
    start = 0
    for line in range(len(ends)):
        keys[0, line], keys[1, line] = span_keys(lower, letters, kinds, start, ends[line])
        start = ends[line] + 1
