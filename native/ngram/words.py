"""Cutting text into words, and words into ids.

Text is UTF-8 or UTF-16 code units, and ends with `PADDING` zeros, because it is read many units at a time. Words are
known by a 64-bit hash, as in KenLM. `slots` is their table: uint64 (a power of two, 2), a hash and its id plus one.
`spellings` holds the words in order of id, each followed by a space; word `i` starts at `starts[i]`.
"""

import numpy as np

from native.jit import kernel, step
from native.ngram.bits import SPAN, folded_product, item_bytes, load_eight, lowest_bit, marks_between

PADDING = SPAN
NEWLINE, SPACE = ord("\n"), ord(" ")
# Sets of characters, as bit masks. ARPA files part words at the first, and users' text at the second.
ARPA_SEPARATORS = sum(1 << byte for byte in b"\0\t\n\r ")
TEXT_SEPARATORS = ARPA_SEPARATORS | sum(1 << byte for byte in b"\v\f")
# The ids that lmplz gives the reserved words. Only `UNKNOWN` is the same in every model.
UNKNOWN, START, END = range(3)
_STRIDE = 32  # bytes that are hashed at once
_MASKS = np.repeat(np.array([255, 0], np.uint8), _STRIDE)
_SALTS = tuple(np.array([0xA0761D6478BD642F, 0xE7037ED1A0B428DB, 0x8EBC6AF09C88C6E3, 0x589965CC75374CC3], np.uint64))


@step(forceinline=True)
def _hash_word(text: np.ndarray, start: int, stop: int) -> np.uint64:
    """Nearly every word fits one stride, so that its length costs no branch."""
    hashed, units = np.uint64(0), 8 // item_bytes(text)
    while True:
        mask = max(_STRIDE - (stop - start) * item_bytes(text), 0)
        first = load_eight(text, start) & load_eight(_MASKS, mask)
        second = load_eight(text, start + units) & load_eight(_MASKS, mask + 8)
        third = load_eight(text, start + 2 * units) & load_eight(_MASKS, mask + 16)
        fourth = load_eight(text, start + 3 * units) & load_eight(_MASKS, mask + 24)
        hashed = folded_product(first ^ _SALTS[0], second ^ _SALTS[1] ^ hashed)
        hashed = folded_product(third ^ _SALTS[2], fourth ^ _SALTS[3] ^ hashed)
        start += 4 * units
        if start >= stop:
            return hashed


@step(forceinline=True)
def scan_word(text: np.ndarray, start: int, separators: int) -> tuple[int, np.uint64]:
    """Where the next separator is, and the hash of what comes before it."""
    stop = start
    while True:
        length = lowest_bit(marks_between(text, stop, 0, SPACE))
        stop += length
        if length < SPAN:
            if (separators >> text[np.uint64(stop)]) & 1:
                return stop, _hash_word(text, start, stop)
            stop += 1


@step(forceinline=True)
def slot_of(slots: np.ndarray, hashed: np.uint64) -> np.uint64:
    """The slot that holds the hash, or else the free one where it belongs."""
    mask = np.uint64(len(slots) - 1)
    slot = hashed & mask
    while slots[slot, 0] != hashed and slots[slot, 1]:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def index_words(spellings: np.ndarray, starts: np.ndarray, count: int, slots: np.ndarray) -> None:
    """Fill empty `slots`. Early words, which tend to be the common ones, get the first choice."""
    for word in range(count):
        hashed = scan_word(spellings, starts[word], ARPA_SEPARATORS)[1]
        slot = slot_of(slots, hashed)
        if not slots[slot, 1]:
            slots[slot, 0] = hashed
            slots[slot, 1] = word + 1


@kernel
def look_up_words(
    text: np.ndarray, slots: np.ndarray, by_line: bool, ids: np.ndarray, ends: np.ndarray, bounds: np.ndarray
) -> bool:
    """Write each word's id, where each sentence's ids end, and from `bounds[1]` on where each text's sentences do.

    A NUL ends a text, which is one sentence; or `by_line`, one for each line with words, if there are any.
    Returns whether there were as many texts as `bounds` has room for.
    """
    start = count = first = sentences = texts = np.int64(0)
    last = len(text) - PADDING
    for span in range(0, last + 1, SPAN):
        marks = marks_between(text, span, 0, SPACE)
        while marks:
            stop = span + lowest_bit(marks)
            marks &= marks - np.uint64(1)
            separator = text[np.uint64(stop)]
            if not (TEXT_SEPARATORS >> separator) & 1:
                continue
            if stop > start:
                slot = slot_of(slots, _hash_word(text, start, stop))
                ids[np.uint64(count)] = max(np.int64(slots[slot, 1]) - 1, UNKNOWN)
                count += 1
            start = stop + 1
            if separator == 0 or (separator == NEWLINE and by_line):
                if count > first or (separator == 0 and sentences == bounds[texts]):
                    ends[sentences] = first = count
                    sentences += 1
                if separator == 0:
                    texts += 1
                    bounds[texts] = sentences
                    if texts == len(bounds) - 1:
                        return stop == last
    return False


@kernel
def number_words(
    text: np.ndarray, at: int, slots: np.ndarray, spellings: np.ndarray, starts: np.ndarray, known: int, ids: np.ndarray
) -> tuple[int, int, int, int]:
    """Write the id of each word from `at` on, and `END` for each line break; new words get the next ids.

    Stops early if `starts` or `spellings` is full. Returns the place reached, the number of ids written, the number
    of words now known, and the number of reserved words skipped.
    """
    count = skipped = 0
    while at < len(text) - PADDING:
        stop, hashed = scan_word(text, at, TEXT_SEPARATORS)
        if stop > at:
            slot = slot_of(slots, hashed)
            if not slots[slot, 1]:
                start = starts[known]
                end = start + stop - at
                if known + 1 == len(starts) or end + PADDING >= len(spellings):
                    break
                for offset in range(stop - at):
                    spellings[start + offset] = text[at + offset]
                spellings[end] = SPACE
                known += 1
                starts[known] = end + 1
                slots[slot, 0] = hashed
                slots[slot, 1] = known
            word = np.int64(slots[slot, 1]) - 1
            if word > END:
                ids[count] = word
                count += 1
            else:
                skipped += 1
        if text[stop] == NEWLINE:
            ids[count] = END
            count += 1
        at = stop + 1
    return at, count, known, skipped
