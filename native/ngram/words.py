"""Cutting text into words, and words into ids.

Text is UTF-8 or UTF-16 code units, and ends with `PADDING` zeros, because it is read eight bytes at a time. Words are
known by a 64-bit hash, as in KenLM. `slots` is their table: uint64 (a power of two, 2), a hash and its id plus one.
`spellings` holds the words in order of id, each followed by a space; word `i` starts at `starts[i]`.
"""

import numpy as np

from native.hashing import scramble
from native.jit import kernel, step
from native.ngram.bits import bytes_below, first_marked, load_eight, pairs_below

PADDING = 16
NEWLINE, SPACE = ord("\n"), ord(" ")
# Sets of characters, as bit masks. ARPA files part words at the first, and users' text at the second.
ARPA_SEPARATORS = sum(1 << byte for byte in b"\0\t\n\r ")
TEXT_SEPARATORS = ARPA_SEPARATORS | sum(1 << byte for byte in b"\v\f")
# The ids that lmplz gives the reserved words. Only `UNKNOWN` is the same in every model.
UNKNOWN, START, END = range(3)


@step(forceinline=True)
def scan_word(text: np.ndarray, at: int, separators: int) -> tuple[int, np.uint64]:
    """Where the next separator is, and the hash of what comes before it."""
    width, hashed = text.itemsize, np.uint64(0)
    while True:
        eight = load_eight(text, at)
        size = first_marked(bytes_below(eight, SPACE + 1) if width == 1 else pairs_below(eight, SPACE + 1))
        at += size >> (width - 1)
        if size == 8:
            hashed = scramble(hashed ^ eight)
            continue
        bits = np.uint64(8 * (size & -width))
        control = np.int64((eight >> bits) & np.uint64(255))
        hashed = scramble(hashed ^ (eight & ((np.uint64(1) << bits) - np.uint64(1))))
        if (separators >> control) & 1:
            return at, hashed
        hashed = scramble(hashed + np.uint64(control))  # it belongs to the word
        at += 1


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
) -> int:
    """Write each word's id, where each sentence's ids end, and from `bounds[1]` on where each text's sentences do.

    A NUL ends a text, which is one sentence; or `by_line`, one for each line with words, if there are any.
    Returns the place reached.
    """
    at = count = first = sentences = np.int64(0)
    for number in range(1, len(bounds)):
        while True:
            stop, hashed = scan_word(text, at, TEXT_SEPARATORS)
            if stop > at:
                ids[np.uint64(count)] = max(np.int64(slots[slot_of(slots, hashed), 1]) - 1, UNKNOWN)
                count += 1
            at, separator = stop + 1, text[np.uint64(stop)]
            if separator == 0:
                break
            if separator == NEWLINE and by_line and count > first:
                ends[sentences] = first = count
                sentences += 1
        if count > first or sentences == bounds[number - 1]:
            ends[sentences] = first = count
            sentences += 1
        bounds[number] = sentences
    return at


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
