"""Rules for punctuation: what is typed without a space stays whole, and brackets and quotation marks pair up."""

import numpy as np

from native.guards.names import OFF, Rule
from native.guards.sentence import Words, bind, need_after, need_before
from native.jit import step
from native.text.kinds import (
    CAPS,
    CLOSE,
    CLOSE_QUOTE,
    COMMA,
    MARKUP,
    NUMBER,
    OPEN,
    OPEN_QUOTE,
    STOP,
    SYMBOL,
    TITLE,
    Units,
)

# A quotation of up to this many words is a title or a term.
_SHORT_QUOTE = 5
_SLASH, _DOT = map(ord, "/.")


@step
def body_end(shape: np.ndarray, first: int, end: int) -> int:
    """Where the punctuation that closes a sentence starts."""
    stop = end
    for at in range(end - 1, first, -1):
        if shape[at] < SYMBOL:
            break
        if COMMA <= shape[at] <= STOP:
            stop = at
    return stop


@step
def weld(words: Words, units: Units, text: np.ndarray, welded: np.ndarray, first: int, end: int) -> None:
    for at in range(first + 1, end):
        if units.start[at] == units.end[at - 1] and units.shape[at] < MARKUP and units.shape[at - 1] < MARKUP:
            welded[at] = True
            bind(words, Rule.WELD, at - 1, at + 1)
        if text[units.end[at - 1] - 1] == _DOT and units.shape[at - 1] <= CAPS and TITLE <= units.shape[at] <= NUMBER:
            need_after(words, Rule.ABBREVIATION, at - 1, at, at)  # an abbreviation before its name


@step
def guard_pairs(words: Words, units: Units, text: np.ndarray, first: int, end: int, opened: np.ndarray) -> None:
    """What lies between a pair is kept only with both. `opened` is room for a stack."""
    body, depth = body_end(words.shape, first, end), 0
    for at in range(first, end):
        shape = words.shape[at]
        if at >= body and shape > SYMBOL and shape != MARKUP:
            words.required[at] = words.strength[Rule.ENDING.value] != OFF
        closing_tag = shape == MARKUP and text[units.start[at] + 1] == _SLASH
        if shape == OPEN or shape == OPEN_QUOTE or (shape == MARKUP and not closing_tag):
            opened[depth] = at
            depth += 1
        elif shape == CLOSE or shape == CLOSE_QUOTE or closing_tag:
            partner, wanted = depth - 1, MARKUP if closing_tag else shape - (CLOSE - OPEN)
            while partner >= 0 and words.shape[opened[partner]] != wanted:
                partner -= 1
            if partner < 0:
                need_after(words, Rule.BRACKETS, first if shape == CLOSE_QUOTE else at, at, at)
                continue
            start, depth = opened[partner], partner
            need_after(words, Rule.BRACKETS, start, at, at)
            if shape == CLOSE_QUOTE and at - start <= _SHORT_QUOTE + 1 and at < body:
                bind(words, Rule.SHORT_QUOTE, start, at + 1)
            # A mark after the last stop is always kept; rebuilding the text drops it if its quotation is cut.
            need_before(words, Rule.BRACKETS, start + 1, min(at + 1, body) if shape == CLOSE_QUOTE else at + 1, start)
    for level in range(depth):
        if words.shape[opened[level]] == OPEN_QUOTE:
            need_before(words, Rule.BRACKETS, opened[level] + 1, body, opened[level])
