"""A batch and a budget, worked out into what every method needs: pieces, guards, lengths and limits."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from native.guards.names import HARD
from native.guards.sentence import Guards
from native.text import kinds
from native.text.rebuilding import measure
from native.text.sentences import WHOLE_TEXTS
from reducer.articles.outline import Outline, find_outline
from reducer.articles.quotations import find_quotations
from reducer.budget import Budget
from reducer.guards.constraints import find_cues, find_guards
from reducer.text.analysis import Batch, analyse
from reducer.text.composing import composed
from reducer.text.rebuilding import parting_stops
from reducer.text.runs import sum_runs
from reducer.text.tables import tables

# The search is quadratic in a sentence's words, so a longer one is searched in pieces that share its limit.
PIECE_WORDS = 200
PIECE_CHARS = 2000
NO_LIMIT = 1 << 40
_CHARS_PER_WORD = 4.5


class Guarded(NamedTuple):
    bounds: np.ndarray
    cues: np.ndarray
    guards: Guards
    wanted: np.ndarray  # the words of the `keep` phrases
    outlines: list[Outline]  # the one outline, once a task has needed it


class Task:
    """A piece is nearly always a sentence. A group is the pieces that share a limit: a sentence, or a whole text."""

    def __init__(self, batch: Batch, budget: Budget, guarded: Guarded | None = None) -> None:
        """Tasks that differ only in their length may share what is `guarded`."""
        self.batch, self.budget = batch, budget
        self.bounds = guarded.bounds if guarded else _pieces(batch)  # each piece's first word, then the end
        self.group_words = batch.bounds[batch.text_sentences] if budget.per != "sentence" else batch.bounds
        self.groups = self.bounds.searchsorted(self.group_words)  # each group's first piece, then the end
        self.guarded = guarded or self._guard()
        _, self.cues, self.guards, self.wanted, self._outlines = self.guarded
        self.lengths, self.wholes = self.measure(self.guards.earliest[HARD])

    def under(self, budget: Budget) -> "Task":
        return Task(self.batch, budget, self.guarded)

    def _guard(self) -> Guarded:
        cues, wanted = find_cues(self.batch, self.bounds), self._find_phrases()
        guards = find_guards(self.batch, self.bounds, cues)
        guards.required[wanted | parting_stops(self.batch)] = True
        return Guarded(self.bounds, cues, guards, wanted, [])

    @cached_property
    def asked(self) -> np.ndarray:
        """The budget's length, for each group."""
        length = self.budget.length
        if not isinstance(length, tuple):
            return np.full(len(self.groups) - 1, float(min(length, NO_LIMIT)))
        lengths = np.array([min(each, NO_LIMIT) for each in length], np.float64)
        return lengths[self.batch.sentence_texts] if self.budget.per == "sentence" else lengths

    @cached_property
    def ratios(self) -> np.ndarray:
        """Under a ratio, each piece's."""
        return self.asked.repeat(self.groups[1:] - self.groups[:-1])

    @cached_property
    def sentence_pieces(self) -> np.ndarray:
        """Each sentence's first piece, then the end."""
        return self.bounds.searchsorted(self.batch.bounds)

    @property
    def word_length(self) -> float:
        """Of an average word, in the budget's unit."""
        return 1 if self.budget.max_chars is None else _CHARS_PER_WORD

    @cached_property
    def loose_lengths(self) -> np.ndarray:
        """Lengths for when a cut may lead to any word that is not welded to the one before."""
        return self.measure(np.arange(len(self.wanted)) - 2 + self.guards.welded)[0]

    @cached_property
    def piece_sentences(self) -> np.ndarray:
        return np.arange(len(self.batch.bounds) - 1).repeat(np.diff(self.sentence_pieces))

    @property
    def is_left(self) -> np.ndarray:
        """The pieces that stay as they are. No cut in another language could be trusted."""
        return self.batch.is_foreign[self.piece_sentences]

    @cached_property
    def to_cut(self) -> np.ndarray:
        """The pieces that the budget asks anything of."""
        native = ~self.is_left
        if self.budget.ratio is not None:
            return native & (self.ratios < 1)
        return native & (sum_runs(self.wholes + self.tolls, self.groups) > self.limits).repeat(np.diff(self.groups))

    @property
    def outline(self) -> Outline:
        if not self._outlines:
            self._outlines.append(find_outline(self.batch, self.bounds, self.groups, self.quotations, self.is_marked))
        return self._outlines[0]

    @cached_property
    def quotations(self) -> np.ndarray:
        return find_quotations(self.batch)

    @property
    def is_marked(self) -> np.ndarray:
        """The pieces that the layout shows to be no captions or bylines."""
        return self.is_heading

    @property
    def is_promised(self) -> np.ndarray:
        """The pieces that stay whenever what they depend on does: the items of a list that says how many it has."""
        return np.zeros(len(self.wholes), np.bool_)

    @property
    def needs(self) -> Iterable[tuple[int, int]]:
        """Pairs of a piece and an earlier one that the layout makes it depend on."""
        return ()

    @cached_property
    def gains(self) -> np.ndarray:
        """For each piece that shares a limit, what the layout gains if it stays; infinite if it must."""
        return np.zeros(len(self.wholes))

    @cached_property
    def is_heading(self) -> np.ndarray:
        return np.zeros(len(self.wholes), np.bool_)

    @cached_property
    def is_uncut(self) -> np.ndarray:
        """The pieces that stay whole or not at all."""
        return self.is_heading | self.batch.is_foreign[self.piece_sentences]

    @cached_property
    def tolls(self) -> np.ndarray:
        """For each piece, how much of a hard limit goes on what stays only with it."""
        return np.zeros(len(self.wholes), np.int64)

    @property
    def least_tolls(self) -> np.ndarray:
        """The part of `tolls` that even a piece left on its own takes."""
        return self.tolls

    @cached_property
    def spent(self) -> np.ndarray:
        """For each group, how much of a hard limit goes on what is not in the batch, such as a list's marker."""
        return np.zeros(len(self.groups) - 1, np.int64)

    @cached_property
    def limits(self) -> np.ndarray:
        """For each group, the most that the `lengths` of its kept words may add up to."""
        budget, totals = self.budget, sum_runs(self.wholes, self.groups)
        if budget.ratio is not None:
            return rounded_up(self.asked * totals)
        # Lengths in characters count a space before every word, the first included.
        limits = np.maximum(self.asked.astype(np.int64) + (budget.max_chars is not None) - self.spent, 0)
        by_line = budget.per != "sentence"
        shared = np.flatnonzero((self.groups[1:] - self.groups[:-1] > 1) | by_line)
        if not len(shared):
            return limits
        words, firsts = self.batch.words, self.bounds[:-1]
        unspaced = sum_runs(words.start[firsts] == words.end[firsts - 1], self.groups)
        starts = self.batch.text_starts if by_line else words.start[self.group_words[:-1]]
        ends = starts[1:] - 1 if by_line else words.end[self.group_words[1:] - 1]
        for group in shared.tolist():
            text, limit = self.batch.restored[starts[group] : ends[group]], limits[group]
            length = len(text.split()) if budget.max_chars is None else len(composed(text)) + 1
            # What lies between and around the pieces may stay, so it comes off the limit.
            limits[group] = NO_LIMIT if length <= limit else max(limit - (length - totals[group] + unspaced[group]), 0)
        return limits

    def measure(self, earliest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each word's length and each uncut piece's, in the limit's unit, given which words a cut may lead to."""
        lengths, wholes = np.empty(len(earliest), np.int64), np.empty(len(self.bounds) - 1, np.int64)
        batch, in_chars = self.batch, self.budget.max_chars is not None
        measure(batch.points, tables().alphabet.kind, batch.words, self.bounds, earliest, in_chars, lengths, wholes)
        return lengths, wholes

    def _find_phrases(self) -> np.ndarray:
        """One occurrence of each phrase in each group: the first that is whole words, or else the first."""
        batch = self.batch
        wanted = np.zeros(len(batch.words.key), np.bool_)
        for phrase in self.budget.keep:
            keys = analyse([phrase], WHOLE_TEXTS).typed_keys
            starts = np.arange(len(batch.tokens.key) - len(keys) + 1 if len(keys) else 0)
            for place, key in enumerate(keys):
                starts = starts[(batch.typed_keys[starts + place] == key) | (batch.tokens.key[starts + place] == key)]
            first, end = (
                batch.word_tokens.searchsorted(starts, "right") - 1,
                batch.word_tokens.searchsorted(starts + len(keys)),
            )
            group = self.group_words.searchsorted(first, "right") - 1
            inside_word = batch.word_tokens[end] - batch.word_tokens[first] > len(keys)
            order = np.lexsort((inside_word, group))
            order = order[end[order] <= self.group_words[group[order] + 1]]
            for match in order[np.unique(group[order], return_index=True)[1]]:
                wanted[first[match] : end[match]] = True
        return wanted


def rounded_up(shares: np.ndarray) -> np.ndarray:
    """So that 0.28 of 25 is 7, although the product in floating point is a little more."""
    return np.ceil(shares - 1e-9).astype(np.int64)


def _pieces(batch: Batch) -> np.ndarray:
    words, firsts, ends = batch.words, batch.bounds[:-1], batch.bounds[1:]
    too_long = (ends - firsts > PIECE_WORDS) | (words.end[ends - 1] - words.start[firsts] > PIECE_CHARS)
    if not too_long.any():
        return batch.bounds
    spaced = np.concatenate(([False], words.start[1:] > words.end[:-1]))
    after_pause = np.roll((words.shape >= kinds.COMMA) & (words.shape <= kinds.ELLIPSIS), 1)
    merit = spaced * (1 + after_pause)
    breaks = []
    for first, end in zip(firsts[too_long].tolist(), ends[too_long].tolist(), strict=True):
        while True:
            fitting = words.end[first : min(end, first + PIECE_WORDS)].searchsorted(words.start[first] + PIECE_CHARS)
            stop = first + max(int(fitting), 1)
            if stop == end:
                break
            first = stop - int(merit[(first + stop) // 2 + 1 : stop + 1][::-1].argmax())
            breaks.append(first)
    return np.union1d(batch.bounds, np.array(breaks, np.int64))
