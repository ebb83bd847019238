"""Writing the lines of an ARPA file's sections."""

import numpy as np

from native.jit import kernel, step
from native.ngram.bits import load_eight, store_eight
from native.ngram.words import NEWLINE, PADDING

_TAB, _MINUS, _POINT, _ZERO = b"\t-.0"
_LONGEST_NUMBER = len("-45.000000\t")  # float32 holds no probability below 1e-45
_THREE_DIGITS = np.array([int.from_bytes(b"%03d" % number, "little") for number in range(1000)], np.uint64)


@step(forceinline=True)
def _print_log(text: np.ndarray, at: int, value: float) -> int:
    """Write a value that is not positive, to six decimals, and return its end."""
    millionths = np.uint64(max(int(0.5 - 1e6 * value), 0))
    if millionths == 0:
        text[np.uint64(at)] = _ZERO
        return at + 1
    thousand = np.uint64(1000)
    whole, thousandths = millionths // (thousand * thousand), millionths // thousand
    digits = _THREE_DIGITS[whole]
    wide = int(whole >= np.uint64(10))
    store_eight(text, at, np.uint64(_MINUS) | digits >> np.uint64(16 - 8 * wide) << np.uint64(8))
    at += 2 + wide
    decimals = _THREE_DIGITS[thousandths % thousand] | _THREE_DIGITS[millionths % thousand] << np.uint64(24)
    store_eight(text, at, np.uint64(_POINT) | decimals << np.uint64(8))
    return at + 7


@kernel
def print_ngrams(
    rows: np.ndarray,
    probs: np.ndarray,
    backoffs: np.ndarray,
    spellings: np.ndarray,
    starts: np.ndarray,
    text: np.ndarray,
) -> tuple[int, int]:
    """Write a line for each row of a table until `text` is full. Returns the number of lines and of bytes.

    The highest order has an empty `backoffs`.
    """
    at = 0
    room = len(text) - 2 * _LONGEST_NUMBER - PADDING
    for row in range(len(rows)):
        line = at
        at = _print_log(text, at, probs[row])
        text[np.uint64(at)] = _TAB
        at += 1
        for column in range(rows.shape[1] - 2):
            word = np.uint64(rows[row, column])
            start, length = starts[word], starts[word + np.uint64(1)] - starts[word]
            if at + length > room:
                return row, line
            store_eight(text, at, load_eight(spellings, start))
            store_eight(text, at + 8, load_eight(spellings, start + 8))
            offset = 16
            while offset < length:
                store_eight(text, at + offset, load_eight(spellings, start + offset))
                offset += 8
            at += length
        if len(backoffs):
            text[np.uint64(at - 1)] = _TAB
            at = _print_log(text, at, backoffs[row]) + 1
        text[np.uint64(at - 1)] = NEWLINE
    return len(rows), at
