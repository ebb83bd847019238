"""What the filter needs to know of a lead and its title, and the marks by which one story's pairs find each other."""

import numpy as np

from native.corpus.lines import Text, read_line
from native.hashing import BASE, scramble
from native.jit import kernel, step

# Two leads are one story if they agree in both least hashes of any band, taken over their runs of syllables.
_BANDS, _RUN = 3, 5
LEAD_WORDS, TITLE_WORDS, SHARED_WORDS = range(3)
WHOLE_LEAD, WHOLE_TITLE, FIRST_BAND = range(3)
MARKS = FIRST_BAND + _BANDS
TORN = 3  # in place of a part, for a pair that resembles pairs in two parts
_LOW = np.uint64(3)


@step
def _whole(syllables: np.ndarray, start: int, end: int) -> np.uint64:
    key = np.uint64(0)
    for at in range(start, end):
        key = key * BASE + syllables[at]
    return key


@kernel
def describe(text: Text, counts: np.ndarray, marks: np.ndarray) -> None:
    """Fill a row of `counts` and of `marks` for each two lines of segmented, folded text: a lead, then its title."""
    lead, title, syllables = np.empty((3, len(text.letters)), np.uint64)
    least = np.empty(2 * _BANDS, np.uint64)
    at = np.int64(0)
    for pair in range(len(counts)):
        lead_words, count, at = read_line(text, at, lead, syllables)
        marks[pair, WHOLE_LEAD] = scramble(_whole(syllables, np.int64(0), count) + BASE)
        for row in range(len(least)):
            least[row] = ~np.uint64(0)
        for end in range(min(_RUN, count), count + 1):
            run = _whole(syllables, max(end - _RUN, 0), end)
            for row in range(len(least)):
                least[row] = min(least[row], scramble(run + np.uint64(row + 1) * BASE))
        for band in range(_BANDS):
            marks[pair, FIRST_BAND + band] = scramble(least[2 * band] * BASE + least[2 * band + 1])

        title_words, count, at = read_line(text, at, title, syllables)
        marks[pair, WHOLE_TITLE] = scramble(_whole(syllables, np.int64(0), count))
        table = np.zeros(4 * lead_words + 1, np.uint64)
        for word in range(lead_words):
            _note(table, lead[word], np.int64(0))
        shared = 0
        for word in range(title_words):
            shared += table[_slot(table, title[word])] != 0
        counts[pair, LEAD_WORDS], counts[pair, TITLE_WORDS], counts[pair, SHARED_WORDS] = (
            lead_words,
            title_words,
            shared,
        )


@step
def _slot(table: np.ndarray, mark: np.uint64) -> np.int64:
    """An entry is a mark whose two low bits hold its part plus one. Unlike `build_table`'s, these tables can grow."""
    slot = np.int64(((mark >> np.uint64(32)) * np.uint64(len(table))) >> np.uint64(32))
    while table[slot] and (table[slot] ^ mark) > _LOW:
        slot = slot + 1 if slot + 1 < len(table) else np.int64(0)
    return slot


@step
def _note(table: np.ndarray, mark: np.uint64, part: int) -> None:
    table[_slot(table, mark)] = (mark & ~_LOW) | np.uint64(part + 1)


@kernel
def move(table: np.ndarray, larger: np.ndarray) -> None:
    for entry in table:
        if entry:
            larger[_slot(larger, entry)] = entry


@kernel
def settle(table: np.ndarray, marks: np.ndarray, parts: np.ndarray, repeats: np.ndarray) -> None:
    """Move each pair from the part that was drawn for it to that of any earlier pair with one of its marks.

    `repeats` comes in marking the pairs that pass the filter, and goes out marking those with an earlier one's lead.
    """
    for pair in range(len(marks)):
        known = np.int64(-1)
        for column in range(WHOLE_TITLE, MARKS):
            part = np.int64(table[_slot(table, marks[pair, column])] & _LOW) - 1
            if part >= 0:
                known = part if known < 0 or known == part else np.int64(TORN)
        if known >= 0:
            parts[pair] = known
        passes, lead = repeats[pair], marks[pair, WHOLE_LEAD]
        repeats[pair] = passes and table[_slot(table, lead)] != 0
        if known != TORN:
            for column in range(WHOLE_LEAD if passes else WHOLE_TITLE, MARKS):
                _note(table, marks[pair, column], np.int64(parts[pair]))
