"""The spelling that models see: composed, without hidden characters, with one tone placement."""

import numpy as np

from native.hashing import BASE, scramble
from native.jit import kernel, step
from native.ngram.bits import choose
from native.pointers import pointer, pointers
from native.text.kinds import CAPITAL, HIDDEN, NEWLINE, SPACE, Alphabet, Folded

FIRST_MARK = 0x300
_A, _E, _O, _Q, _U, _Y, _UNDERSCORE, _ESCAPE, _BRACKET = map(ord, "aeoquy_\x1b[")
_ETH, _CAPITAL_ETH, _D, _CAPITAL_D = map(ord, "ðÐđĐ")


@step
def is_space(kinds: np.ndarray, point: int) -> bool:
    return SPACE <= kinds[min(point, len(kinds) - 1)] <= NEWLINE


@step
def _move_tone(toneless: np.ndarray, composed: np.ndarray, letters: np.ndarray, end: int) -> None:
    """Respell a final oà, oè or uỳ as òa, òe or ùy. In quỳ the u is part of the consonant."""
    if letters[end - 1] >= len(toneless) or toneless[letters[end - 1], 0] == 0:
        return
    vowel, mark = toneless[letters[end - 1], 0], toneless[letters[end - 1], 1]
    glide, last = letters[end - 2] | 32, vowel | 32
    after_q = end > 2 and letters[end - 3] | 32 == _Q
    if (glide == _O and (last == _A or last == _E)) or (glide == _U and last == _Y and not after_q):
        letters[end - 2] = composed[letters[end - 2], mark]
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
def fold(alphabet: Alphabet, points: np.ndarray, folded: Folded) -> int:
    """Fill `folded`, and return the number of its characters. `points` must end with a line break."""
    letters, kinds, origin, nfc = pointers(folded)
    text, kind_of, composed, highest = (
        pointer(points),
        pointer(alphabet.kind),
        alphabet.composed,
        len(alphabet.kind) - 1,
    )
    count = merged = code_end = before = np.int64(0)
    may_move = False
    for at in range(len(points)):
        point = np.int64(text[at])
        if point == _ESCAPE:
            code_end = _terminal_code_end(text, at)
        if at < code_end:
            continue
        kind = kind_of[min(point, highest)]
        if kind == HIDDEN:
            mark = point - FIRST_MARK
            if count and 0 <= mark < composed.shape[1] and letters[count - 1] < len(composed):
                whole = composed[letters[count - 1], mark]
                if whole:
                    letters[count - 1] = whole
                    # After a hidden character the user's own text does not compose.
                    merged += at - merged == nfc[count - 1] + 1
                    may_move = True
            continue
        # Without short cuts, this is one test that seldom holds, and not one at the end of every word.
        if choose(may_move, np.int64((kind > CAPITAL) | (point == _UNDERSCORE)), np.int64(0)) and count > 1:
            _move_tone(alphabet.toneless, composed, letters, count)
        may_move = (point > 127) & ((before | 32 == _O) | (before | 32 == _U))
        before = point
        letters[count] = _D if point == _ETH else _CAPITAL_D if point == _CAPITAL_ETH else point
        kinds[count], origin[count], nfc[count] = kind, at, at - merged
        count += 1
    return int(count)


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
    start = np.int64(0)
    for line in range(len(ends)):
        keys[0, line], keys[1, line] = span_keys(pointer(lower), pointer(letters), pointer(kinds), start, ends[line])
        start = ends[line] + 1
