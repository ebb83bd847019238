"""Lengths of words as the limits count them, and the text that is left after a reduction."""

import numpy as np

from native.hashing import BASE
from native.jit import kernel, step
from native.pointers import pointer, pointers
from native.text.folding import is_space
from native.text.kinds import (
    CLOSE,
    CLOSE_QUOTE,
    COLON,
    COMMA,
    DASH,
    ELLIPSIS,
    LOWER,
    OPEN,
    OPEN_QUOTE,
    STOP,
    SYMBOL,
    TITLE,
    Alphabet,
    Units,
)

_BLANK, _DOT = map(ord, " .")


@step
def _hangs_left(shape: int) -> bool:
    return (COMMA <= shape <= ELLIPSIS and shape != DASH) or shape >= CLOSE


@kernel
def measure(
    text: np.ndarray,
    kinds: np.ndarray,
    words: Units,
    bounds: np.ndarray,
    earliest: np.ndarray,
    in_chars: bool,
    lengths: np.ndarray,
    wholes: np.ndarray,
) -> None:
    """The most that each word adds to any reduction, with the space before it, and each uncut run's exact sum.

    A length is in characters, one too many for the space before the first word, or in words as `str.split` counts.
    """
    for run in range(len(bounds) - 1):
        wholes[run] = 0
        for word in range(bounds[run], bounds[run + 1]):
            opens = word == bounds[run]
            start = words.start[word] if opens else words.end[word - 1]
            spaced = opens or start < words.start[word]
            if in_chars:
                length = words.chars[word] + words.start[word] - start + opens
            else:
                length, after_space = np.int64(opens), False
                for at in range(start, words.end[word]):
                    space = is_space(kinds, text[at])
                    length, after_space = length + (after_space and not space), space
            wholes[run] += length
            lengths[word] = length + (not spaced and earliest[word] < word - 1 and not _hangs_left(words.shape[word]))


@kernel
def unquote(words: Units, text_words: np.ndarray, kept: np.ndarray, opened: np.ndarray) -> None:
    """Take the marks off quotations that have a cut inside."""
    for number in range(len(text_words) - 1):
        depth, last_cut = 0, -1
        for word in range(text_words[number], text_words[number + 1]):
            if words.shape[word] == OPEN_QUOTE:
                opened[depth] = word
                depth += 1
            elif words.shape[word] == CLOSE_QUOTE:
                start = opened[depth - 1] if depth else -1
                if last_cut > start or (depth and not (kept[start] and kept[word])):
                    kept[word] = False
                    kept[start if depth else word] = False
                depth = max(depth - 1, 0)
            elif not kept[word]:
                last_cut = word
        for level in range(depth):
            kept[opened[level]] &= last_cut < opened[level]


@kernel
def drop_last_commas(words: Units, bounds: np.ndarray, kept: np.ndarray) -> None:
    for sentence in range(len(bounds) - 1):
        last = bounds[sentence + 1] - 1
        while last > bounds[sentence] and not kept[last]:
            last -= 1
            if COMMA <= words.shape[last] <= COLON:
                kept[last] = False


@kernel
def drop_second_stops(text: np.ndarray, words: Units, bounds: np.ndarray, kept: np.ndarray) -> None:
    for sentence in range(len(bounds) - 1):
        stop = before = bounds[sentence + 1] - 1
        while before > bounds[sentence] and (before == stop or not kept[before]):
            before -= 1
        stopped = STOP <= words.shape[before] <= ELLIPSIS or text[words.end[before] - 1] == _DOT
        if before < stop - 1 and kept[before] and stopped and words.shape[stop] == STOP:
            kept[stop] = False


@step
def _copy(text: np.ndarray, start: int, end: int, out: np.ndarray, size: int) -> int:
    for at in range(start, end):
        out[size + at - start] = text[at]
    return size + end - start


@step
def _write_sentence(
    text: np.ndarray,
    upper: np.ndarray,
    words: Units,
    first: int,
    end: int,
    kept: np.ndarray,
    out: np.ndarray,
    places: np.ndarray,
    size: int,
) -> int:
    lead = first
    while lead < end - 1 and words.shape[lead] >= SYMBOL:
        lead += 1
    initial = text[words.start[lead]]
    capitalise = words.shape[lead] != LOWER or (initial < len(upper) and upper[initial] == initial)
    previous, parted = -1, False
    for word in range(first, end):
        shape, spaced = words.shape[word], word > first and words.end[word - 1] < words.start[word]
        if not kept[word]:
            parted |= spaced or (shape != OPEN_QUOTE and shape != CLOSE_QUOTE)
            continue
        if previous == word - 1 >= first:
            size = _copy(text, np.int64(words.end[previous]), np.int64(words.start[word]), out, size)
        elif previous >= 0:
            snug = OPEN <= words.shape[previous] <= OPEN_QUOTE and words.end[previous] == words.start[previous + 1]
            if not snug and (spaced or (parted and not _hangs_left(shape))):
                out[size] = _BLANK
                size += 1
        head, places[word], previous, parted = size, size, word, False
        size = _copy(text, np.int64(words.start[word]), np.int64(words.end[word]), out, size)
        if capitalise and shape < SYMBOL:
            capitalise = False
            # A word with a capital further in, such as iPhone, is a name that is spelt that way.
            plain = shape <= TITLE and (words.cased[word] == words.key[word] or words.power[word] != BASE)
            if word != lead and plain and out[head] < len(upper):
                out[head] = upper[out[head]]
    return size


@kernel
def rebuild(
    points: np.ndarray,
    alphabet: Alphabet,
    units: Units,
    bounds: np.ndarray,
    text_starts: np.ndarray,
    text_sentences: np.ndarray,
    kept: np.ndarray,
    written: np.ndarray,
    places: np.ndarray,
    text_ends: np.ndarray,
) -> None:
    """Write each text's kept words to `written`, and where each one starts there to `places`."""
    text, words, out, size = pointer(points), pointers(units), pointer(written), np.int64(0)
    for number in range(len(text_starts) - 1):
        copied, started = text_starts[number], False
        for sentence in range(text_sentences[number], text_sentences[number + 1]):
            first, end = bounds[sentence], bounds[sentence + 1]
            before, opens = size, sentence == text_sentences[number]
            if opens or started:
                size = _copy(text, copied, np.int64(words.start[first]), out, size)
            if started and size == before and not kept[first - 1]:
                out[size] = _BLANK
                size += 1
            head = size
            size = _write_sentence(text, alphabet.upper, words, first, end, kept, out, pointer(places), size)
            if size > head:
                started = True
            elif not opens:
                size = before  # a dropped sentence takes the space before it along
            copied = np.int64(words.end[end - 1])
        size = _copy(text, copied, text_starts[number + 1] - 1, out, size)
        text_ends[number + 1] = size


@kernel
def kept_spans(
    words: Units, bounds: np.ndarray, kept: np.ndarray, origins: np.ndarray, spans: np.ndarray, span_ends: np.ndarray
) -> None:
    """spans[0] and spans[1] get the start and end of each run of kept words, and `span_ends` each sentence's last."""
    count = 0
    for sentence in range(len(bounds) - 1):
        for word in range(bounds[sentence], bounds[sentence + 1]):
            if kept[word]:
                if word == bounds[sentence] or not kept[word - 1]:
                    spans[0, count] = words.start[word] - origins[sentence]
                    count += 1
                spans[1, count - 1] = words.end[word] - origins[sentence]
        span_ends[sentence + 1] = count
