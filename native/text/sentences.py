"""Where sentences start, in a run of tokens."""

import numpy as np

from native.hashing import find
from native.jit import kernel, step
from native.pointers import pointer, pointers
from native.text.kinds import (
    CAPS,
    CLOSE,
    CLOSE_QUOTE,
    DASH,
    ELLIPSIS,
    IS_OPENER,
    IS_SYLLABLE,
    LOWER,
    MARKUP,
    NUMBER,
    OPEN,
    OPEN_QUOTE,
    STOP,
    SYMBOL,
    TITLE,
    Units,
)

# What a sentence split does: nothing within a text, split at line breaks, or split at stops too.
WHOLE_TEXTS, WHOLE_LINES, SENTENCES = range(3)
_LONGEST_BRACKET = 40
_DOT = ord(".")


@step
def _next_start(text: np.ndarray, traits: np.ndarray, tokens: Units, first: int, stop: int, end: int) -> int:
    """The token that starts a new sentence after the stop at `stop`, or 0 if the sentence goes on."""
    shape = tokens.shape
    if stop == first or (stop == first + 1 and (shape[first] == NUMBER or tokens.chars[first] <= 1)):
        return 0  # the number of an item in a list
    at = stop + 1
    while at < end:
        attached = tokens.start[at] == tokens.end[at - 1]
        if not (shape[at] >= CLOSE or shape[at] == STOP or shape[at] == SYMBOL or (shape[at] == MARKUP and attached)):
            break
        at += 1
    word = at
    while word < end and (shape[word] == DASH or shape[word] == MARKUP or OPEN <= shape[word] <= OPEN_QUOTE):
        word += 1
    if word == end or (word > at and shape[at] == DASH and shape[at - 1] == CLOSE_QUOTE):
        return 0  # a dash after a quotation brings in its speaker
    if shape[stop] == ELLIPSIS and shape[word] != CAPS:
        known = max(find(traits, tokens.key[word]), 0)
        common = known & IS_OPENER or (known & IS_SYLLABLE and word + 1 < end and shape[word + 1] != TITLE)
        return at if shape[word] == TITLE and common else 0
    if shape[word] == LOWER:
        after_word = shape[stop - 1] == LOWER and max(find(traits, tokens.key[stop - 1]), 0) & IS_SYLLABLE
        return at if word == stop + 1 and text[tokens.start[stop]] == _DOT and after_word else 0
    return at if shape[word] <= NUMBER else 0


@step
def _lower_if_shouted(tokens: Units, first: int, end: int) -> None:
    """The models would read a sentence in capitals as one long name."""
    capitals = 0
    for at in range(first, end):
        if tokens.shape[at] == LOWER:
            return
        capitals += tokens.shape[at] == CAPS
    if capitals >= 4:
        for at in range(first, end):
            if tokens.shape[at] <= CAPS:
                tokens.cased[at], tokens.shape[at], tokens.titled[at] = tokens.key[at], LOWER, 0


@kernel
def split(
    text: np.ndarray,
    traits: np.ndarray,
    units: Units,
    line_starts: np.ndarray,
    text_tokens: np.ndarray,
    mode: int,
    bounds: np.ndarray,
) -> int:
    """Fill `bounds` with each sentence's first token, then the end. Returns the number of sentences."""
    tokens, count = pointers(units), 0
    for number in range(len(text_tokens) - 1):
        first, text_end = text_tokens[number], text_tokens[number + 1]
        line_end = first
        while first < text_end:
            if line_end == first:
                line_end += 1
                while line_end < text_end and (mode == WHOLE_TEXTS or not line_starts[line_end]):
                    line_end += 1
            end, bracket, tried = line_end, -_LONGEST_BRACKET, first
            for at in range(first, line_end if mode == SENTENCES else first):
                shape = tokens.shape[at]
                if shape == OPEN or shape == CLOSE:
                    bracket = at if shape == OPEN else -_LONGEST_BRACKET
                elif shape <= NUMBER:
                    tried = first
                elif STOP <= shape <= ELLIPSIS and at - bracket >= _LONGEST_BRACKET and tried == first:
                    tried = at  # one look for each run of punctuation keeps the time linear
                    following = _next_start(pointer(text), traits, tokens, first, at, line_end)
                    if following:
                        end = following
                        break
            _lower_if_shouted(tokens, first, end)
            bounds[count] = first
            count, first = count + 1, end
    bounds[count] = text_tokens[-1]
    return count
