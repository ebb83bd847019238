"""Pairing quotation marks across sentences, however they are spaced or mixed."""

import numpy as np

from native.text import kinds
from reducer.text.alphabet import is_line_break
from reducer.text.analysis import Batch

_LONGEST = 12  # sentences; one that runs on for more has lost its closing mark
_STRAIGHT, _SINGLE = "\"'", "'‘’"


def find_quotations(batch: Batch) -> np.ndarray:
    """[quotation, its first and last word]. One that is never closed ends with its paragraph."""
    shape, bounds = batch.words.shape, batch.bounds
    marks = np.flatnonzero((shape == kinds.OPEN_QUOTE) | (shape == kinds.CLOSE_QUOTE))
    sentences = bounds.searchsorted(marks, "right") - 1
    texts = batch.sentence_texts[sentences]
    earliests = bounds[np.maximum(sentences - _LONGEST, batch.text_sentences[texts])]
    breaks = np.append(np.flatnonzero(is_line_break(batch.points)), len(batch.points))
    line_ends = batch.words.start.searchsorted(breaks[breaks.searchsorted(batch.words.start[marks])])
    latests = np.minimum(line_ends, bounds[(sentences + _LONGEST).clip(max=len(bounds) - 1)])
    spans: list[list[int]] = []
    stacks: tuple[list[int], list[int]] = [], []
    columns = marks, bounds[sentences], bounds[sentences + 1], earliests, latests
    for mark, first, end, earliest, latest in np.array(columns).T.tolist():
        is_single = batch.joined[batch.words.start[mark]] in _SINGLE  # or an apostrophe
        opened = stacks[is_single]
        pending = bool(opened) and spans[opened[-1]][0] >= (first if is_single else earliest)
        if _opens(batch, mark, first, end, pending=pending):
            if pending and mark == first and not is_single:  # a further paragraph of the same speech
                spans[opened[-1]][1] = mark
            opened.append(len(spans))
            spans.append([mark, (end if is_single else latest) - 1])
        elif pending:
            spans[opened.pop()][1] = mark
        else:
            spans.append([first, mark])
    return np.array(spans, np.int64).reshape(-1, 2)


def _opens(batch: Batch, mark: int, first: int, end: int, *, pending: bool) -> bool:
    words = batch.words
    if batch.joined[words.start[mark]] not in _STRAIGHT:
        return bool(words.shape[mark] == kinds.OPEN_QUOTE)
    if mark == first or mark == end - 1:
        return mark == first
    if words.shape[mark - 1] == kinds.COLON or kinds.COMMA <= words.shape[mark + 1] <= kinds.STOP:
        return bool(words.shape[mark - 1] == kinds.COLON)
    before, after = words.end[mark - 1] < words.start[mark], words.end[mark] < words.start[mark + 1]
    return not pending if before == after else bool(before)
