"""What paragraphs and headings ask of one limit over a whole text."""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from reducer.prose.constraints import STAYS, MarkedTask
from reducer.prose.paragraphs import BODY, HEADING
from reducer.prose.spans import width
from reducer.task import NO_LIMIT, rounded_up
from reducer.text.composing import composed
from reducer.text.runs import sum_runs

# The headings stay if they take no more of the limit than this. Otherwise the first does, on the same terms
# or under a ratio.
_HEADINGS_SHARE = 0.4
_NOTED_SHARE = 0.6  # and so do the sentences whose notes would be left behind
_SECTION = 10.0  # the gain in the first sentence under a heading
_COUNTS = re.compile(r"(?i)\b(?:hai|ba|bốn|[2-5]) [^:,.]{1,40}:$")  # the items that follow


class DocumentTask(MarkedTask):
    @cached_property
    def _piece_runs(self) -> np.ndarray:
        return self._run_pieces.searchsorted(np.arange(len(self.wholes)), "right") - 1

    @cached_property
    def _depths(self) -> np.ndarray:
        return np.array([each.depth for each in self._markup.paragraphs], np.int64)[self._piece_runs]

    @cached_property
    def is_heading(self) -> np.ndarray:
        return self._depths == HEADING

    @property
    def is_left(self) -> np.ndarray:
        """From a text that is mostly Vietnamese, a foreign sentence may go as a whole."""
        foreign = super().is_left
        mostly = 2 * sum_runs(self.wholes * foreign, self.groups) > sum_runs(self.wholes, self.groups)
        return foreign & mostly.repeat(np.diff(self.groups))

    @property
    def is_marked(self) -> np.ndarray:
        """A text that marks its headings would mark those too."""
        marks = sum_runs(self.is_heading & ~self._guesses, self.groups) > 0
        return (self._depths != BODY) | marks.repeat(np.diff(self.groups))

    @cached_property
    def _guesses(self) -> np.ndarray:
        return np.array([each.is_guessed for each in self._markup.paragraphs], np.bool_)[self._piece_runs]

    @cached_property
    def _is_guessed(self) -> np.ndarray:
        """The headings that may be something else, but for a title."""
        return self._guesses & ~np.isin(np.arange(len(self.wholes)), self.groups)

    @property
    def needs(self) -> Iterable[tuple[int, int]]:
        """An item needs what leads into its list, and a step the one before. A guessed heading goes with its text."""
        yield from ((piece + 1, piece) for piece in np.flatnonzero(self._is_guessed[:-1]).tolist())
        for piece, lead_in, previous in self._items:
            yield piece, lead_in
            if self._markup.paragraphs[self._piece_runs[piece]].framing.lstrip()[:1].isdigit():
                yield piece, previous

    @property
    def is_promised(self) -> np.ndarray:
        promised = np.zeros(len(self.wholes), np.bool_)
        for piece, lead_in, _ in self._items:
            if lead_in >= 0 and self._piece_runs[piece] != self._piece_runs[piece - 1]:
                promised[piece] = bool(_COUNTS.search(composed(self.batch.sentence(self.piece_sentences[lead_in]))))
        return promised

    @cached_property
    def _items(self) -> list[tuple[int, int, int]]:
        """Each piece of a list, the last one that leads into the list, and the first of the item before; or -1."""
        above: list[tuple[int, int, int]] = []  # a depth, its last piece, and the first of that run
        items, starts, runs = [], {*self.groups.tolist()}, self._piece_runs.tolist()
        for piece, depth in enumerate(self._depths.tolist()):
            previous = -1
            while above and (above[-1][0] >= depth or piece in starts):
                level, _, first = above.pop()
                previous = first if level == depth and piece not in starts else -1
            if depth > BODY:
                items.append((piece, above[-1][1] if above and above[-1][0] >= BODY else -1, previous))
            above.append((depth, piece, previous if previous >= 0 and runs[previous] == runs[piece] else piece))
        return items

    @cached_property
    def gains(self) -> np.ndarray:
        counts, is_heading = np.diff(self.groups), self.is_heading & ~self._is_guessed
        sizes, room = (self.wholes + self.tolls) * is_heading, _HEADINGS_SHARE * self.limits
        opens = np.isin(np.arange(len(sizes)), self.groups)
        stays = is_heading & (sum_runs(sizes, self.groups) <= room).repeat(counts)
        stays |= is_heading & opens & ((sizes <= room.repeat(counts)) | (self.budget.ratio is not None))
        sections = np.roll(stays, 1) & ~opens & ~self.is_heading
        return np.where(is_heading, np.where(stays, STAYS, -STAYS), _SECTION * sections + STAYS * self._noted)

    @property
    def _noted(self) -> np.ndarray:
        places = [first for first, _ in self._words(self._markup.noted)]
        noted = np.isin(np.arange(len(self.wholes)), self.bounds.searchsorted(places, "right") - 1)
        fit = sum_runs(self.wholes * noted, self.groups) <= _NOTED_SHARE * self.limits
        return noted & fit.repeat(np.diff(self.groups))

    @cached_property
    def _framings(self) -> np.ndarray:
        """For each run, in the limit's unit. The lengths of its words count one line break."""
        framings = [each.framing for each in self._markup.paragraphs]
        if self.budget.max_chars is None:
            return np.array([len(text.split()) for text in framings], np.int64)
        return np.array([width(text) - ("\n" in text or "\r" in text) for text in framings], np.int64)

    @cached_property
    def _gaps(self) -> np.ndarray:
        """For each piece, what the gap before it takes beyond the one space that is counted. -1 if there is none."""
        words, firsts = self.batch.words, self.bounds[:-1]
        gaps = np.where(np.diff(self._piece_runs, prepend=-1) > 0, 0, words.start[firsts] - words.end[firsts - 1] - 1)
        return gaps if self.budget.max_chars is not None else np.minimum(gaps, 0)

    @cached_property
    def tolls(self) -> np.ndarray:
        """Any of a paragraph's sentences may be the only one that stays, with the blank lines of one that goes."""
        tolls = self._framings[self._piece_runs] + self._gaps.clip(0)
        if self.budget.max_chars is not None:
            blanks = np.array([len(each.framing.partition("\n")[2]) for each in self._markup.paragraphs], np.int64)
            blanks, counts = blanks[self._piece_runs], np.diff(self.groups)
            widest = np.maximum.reduceat(np.append(blanks, 0), self.groups[:-1])
            tolls += widest.repeat(counts) - blanks
        return tolls * (self.budget.ratio is None)

    @property
    def least_tolls(self) -> np.ndarray:
        markers = [each.framing[: len(each.framing.rstrip()) + 1].rstrip("\r\n") for each in self._markup.paragraphs]
        sizes = [len(text.split()) if self.budget.max_chars is None else width(text) for text in markers]
        return np.array(sizes, np.int64)[self._piece_runs]

    @cached_property
    def limits(self) -> np.ndarray:
        if self.budget.ratio is not None:
            return rounded_up(self.asked * sum_runs(self.wholes, self.groups))
        limits = self.asked.astype(np.int64) + (self.budget.max_chars is not None) - self.spent
        framings = self._framings[self._piece_runs] * (np.diff(self._piece_runs, prepend=-1) > 0)
        fits = sum_runs(self.wholes + self._gaps + framings, self.groups) <= limits
        return np.where(fits, NO_LIMIT, limits.clip(0))
