"""Users' text while it is still UTF-8, which takes longer to decode than to score."""

import numpy as np

from native.jit import kernel, step
from native.ngram.bits import SPAN, load_eight, lowest_bit, marks_between, store_eight
from native.ngram.words import NEWLINE, PADDING

LEAD_IN = b"   "  # `measure_lines` looks three bytes back
_RETURN, _QUOTE, _BACKSLASH, _U = b'\r"\\u'
_ESCAPED = np.frombuffer(bytes.maketrans(b"bfnrt", b"\b\f\n\r\t"), np.uint8)


@step(forceinline=True)
def _is_wrong(text: np.ndarray, at: np.uint64) -> bool:
    """Whether `text[at + 3]` may not follow the three bytes before it."""
    three, two, one, byte = text[at], text[at + np.uint64(1)], text[at + np.uint64(2)], text[at + np.uint64(3)]
    wrong = ((byte >= 0x80) & (byte < 0xC0)) != ((one >= 0xC0) | (two >= 0xE0) | (three >= 0xF0))
    wrong |= (byte == 0) | (byte == 0xC0) | (byte == 0xC1) | (byte > 0xF4) | ((one == _RETURN) & (byte != NEWLINE))
    wrong |= ((one == 0xE0) & (byte < 0xA0)) | ((one == 0xF0) & (byte < 0x90))  # longer than it need be
    return wrong | ((one == 0xED) & (byte >= 0xA0)) | ((one == 0xF4) & (byte >= 0x90))  # not a character


@kernel
def measure_lines(text: np.ndarray) -> tuple:
    """The number of characters and of lines in a text that opens with `LEAD_IN` and ends with a line feed.

    Both are zero unless it is valid UTF-8 with no NUL, and no CR but in CRLF. It has no branch, so as to be vectorised.
    """
    faults, characters, lines = np.uint8(0), np.int32(0), np.int32(0)
    for at in range(len(text) - 3):
        faults = np.uint8(faults | _is_wrong(text, np.uint64(at)))
    for at in range(len(text)):
        byte = text[at]
        characters, lines = np.int32(characters + (byte & 0xC0 != 0x80)), np.int32(lines + (byte == NEWLINE))
    return (0, 0) if faults else (np.int64(characters - 3), np.int64(lines))


@step
def _hex(text: np.ndarray, start: int) -> int:
    value = 0
    for at in range(start, start + 4):
        value = value * 16 + (text[at] & 15) + 9 * (text[at] >> 6)
    return value


@kernel
def unescape(text: np.ndarray, plain: np.ndarray, ends: np.ndarray) -> bool:
    """Write what some valid JSON values hold, end to end, and where each ends. Returns whether all were strings.

    `text` has them end to end as well, and then `PADDING`. `plain` must be as long.
    """
    at = size = 0
    for string in range(len(ends)):
        if text[at] != _QUOTE:
            return False
        at += 1
        while at < len(text) - PADDING:
            for offset in range(0, SPAN, 8):
                store_eight(plain, size + offset, load_eight(text, at + offset))
            run = lowest_bit(marks_between(text, at, _QUOTE, _QUOTE) | marks_between(text, at, _BACKSLASH, _BACKSLASH))
            at, size = at + run, size + run
            if run == SPAN:
                continue
            if text[at] == _QUOTE:
                break
            if text[at + 1] != _U:
                plain[size] = _ESCAPED[text[at + 1]]
                at, size = at + 2, size + 1
                continue
            code, at = _hex(text, at + 2), at + 6
            if 0xD800 <= code < 0xDC00:
                code, at = 0x10000 + ((code & 0x3FF) << 10) + (_hex(text, at + 2) & 0x3FF), at + 6
            more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
            plain[size] = (code >> 6 * more) | (0xF0E0C000 >> 8 * more)
            for place in range(1, 4):
                plain[size + place] = 0x80 | ((code >> 6 * max(more - place, 0)) & 0x3F)
            size += more + 1
        at, ends[string] = at + 1, size
    return True
