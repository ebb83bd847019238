"""What the kinds of span ask of the search."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from native.guards.sentence import Guards
from native.text import kinds
from reducer.budget import Budget
from reducer.prose.paragraphs import Paragraph
from reducer.prose.spans import Kind, Prose, width
from reducer.task import Guarded, Task
from reducer.text.analysis import Batch

Stretch = tuple[int, int]  # of the batch
STAYS = 1000.0  # a gain that outweighs any sentence's worth
_LEAST_SHARE = 0.4  # of its length, below which a sentence is seldom sound


@dataclass
class Markup:
    runs: list[int] = field(default_factory=list)  # where each starts
    fixed: list[Stretch] = field(default_factory=list)
    whole: list[Stretch] = field(default_factory=list)
    valued: list[Stretch] = field(default_factory=list)  # only a hard limit may cut them
    noted: list[Stretch] = field(default_factory=list)  # only a limit for the document may cut them
    lasting: list[Stretch] = field(default_factory=list)  # lines and emphases: under a ratio, each keeps a word
    markers: list[tuple[int, str]] = field(default_factory=list)  # what a limit pays for, at its sentence's place
    others: list[tuple[int, str]] = field(default_factory=list)  # and what a limit on the whole text pays for
    paragraphs: list[Paragraph] = field(default_factory=list)  # under a limit for each document, one for each run

    def add(self, at: int, prose: Prose) -> None:
        self.runs.append(at)
        if prose.marker:
            self.markers.append((at, prose.marker))
        if prose.is_label:
            self.valued.append((at, at + len(prose.text)))
        if not prose.spans:
            return
        line, pairs = at, [span.pair for _, span in prose.spans if span.pair is not None]
        halves = {pair for pair, count in Counter(pairs).items() if count == 1} if pairs else ()
        opened = []
        for place, span in prose.spans:
            start, end = at + place, at + place + len(span.shown)
            if span.is_noted:
                self.noted.append((start, end))
            if span.unread:
                note = start - (place > 0), span.unread
                self.markers.append(note)
                self.others.append(note)
            if span.kind in (Kind.FIXED, Kind.ATOMIC):
                self.whole.append((start, end))
                (self.fixed if span.kind == Kind.FIXED else self.valued).append((start - (0 < place == end - at), end))
            elif span.kind >= Kind.BREAK_TAG:
                self.lasting.append((line, start))
                line = end
            if span.kind == Kind.OPENING:
                opened.append(start)
            elif span.kind == Kind.CLOSING and opened:
                self.lasting.append((opened.pop(), start))
            if span.pair in halves and 0 < place < len(prose.text):
                # Its other half is outside, so it needs a word to hold on to.
                self.fixed.append((start, start + 1) if span.kind == Kind.OPENING else (start - 1, start))
        if line > at:
            self.lasting.append((line, at + len(prose.text)))


def _words_added(text: str) -> int:
    """Its end is part of a word of the prose, unless it is a space."""
    return len(f"{text}x".split()) - 1


class MarkedTask(Task):
    """Tasks share their guards only if all have a ratio, or none has."""

    def __init__(self, batch: Batch, budget: Budget, markup: Markup, guarded: Guarded | None = None) -> None:
        self._markup = markup
        super().__init__(batch, budget, guarded)

    def under(self, budget: Budget) -> Task:
        return type(self)(self.batch, budget, self._markup, self.guarded)

    @cached_property
    def gains(self) -> np.ndarray:
        """Of several lines or cells that share a limit, each keeps its first sentence, if there is room for that."""
        pieces, gains = np.unique(self._run_pieces[self._run_pieces < len(self.wholes)]), np.zeros(len(self.wholes))
        groups = self.groups.searchsorted(pieces, "right") - 1
        wanted = np.bincount(groups)[groups] > 1
        if self.budget.ratio is None:
            wanted &= _LEAST_SHARE * np.bincount(groups, self.wholes[pieces])[groups] <= self.limits[groups]
        gains[pieces[wanted]] = STAYS if self.budget.ratio is None else np.inf
        return gains

    @cached_property
    def _run_pieces(self) -> np.ndarray:
        """Each run's first piece."""
        return self.batch.words.end[self.bounds[:-1]].searchsorted(self._markup.runs, "right")

    @cached_property
    def spent(self) -> np.ndarray:
        spent, by_line = np.zeros(len(self.groups) - 1, np.int64), self.budget.per != "sentence"
        if paid := self._markup.others if by_line else self._markup.markers:
            places, texts = zip(*paid, strict=True)
            starts = self.batch.text_starts if by_line else self.batch.words.end[self.batch.bounds[1:] - 1]
            groups = starts.searchsorted(places, "right") - by_line
            sizes = [
                _words_added(text + " " * by_line) if self.budget.max_words is not None else width(text)
                for text in texts
            ]
            spent += np.bincount(groups, sizes, len(spent))[: len(spent)].astype(np.int64)
        return spent

    def _guard(self) -> Guarded:
        guarded, markup = super()._guard(), self._markup
        is_document = self.budget.per == "document"
        soft = self.budget.ratio is not None and not is_document
        guards, wanted = guarded.guards, guarded.wanted
        for first, end in self._words(markup.fixed + markup.valued * soft + markup.noted * (not is_document)):
            wanted[first:end] = guards.required[first:end] = True
        bound = np.array([at for first, end in self._words(markup.whole) for at in range(first + 1, end)], np.int64)
        bound = np.setdiff1d(bound, self.bounds)
        guards.welded[bound], guards.earliest[:, bound], guards.latest[:, bound - 1] = True, bound - 1, bound
        if soft and markup.lasting:
            self._keep_a_word(guards)
        return guarded

    def _keep_a_word(self, guards: Guards) -> None:
        """Let no cut jump over a stretch. Of one that two sentences share, the longer part keeps a word."""
        bounds, parts = self.bounds.tolist(), []
        for first, end in self._words(self._markup.lasting):
            edges = [first, *bounds[bisect_right(bounds, first) : bisect_left(bounds, end)], end]
            parts.append(max(pairwise(edges), key=lambda part: part[1] - part[0]))
        words = np.flatnonzero(self.batch.words.shape < kinds.COMMA)
        low, high = words.searchsorted(np.array(parts, np.int64).reshape(-1, 2)).T
        firsts, lasts, count = words[low[low < high]], words[high[low < high] - 1], len(guards.welded)
        # Beyond its own sentence, such a bound asks nothing.
        earliest, latest = np.full(count + 1, -1), np.full(count + 1, count)
        np.maximum.at(earliest, lasts + 1, firsts)
        np.minimum.at(latest, firsts, lasts)
        np.maximum(guards.earliest, np.maximum.accumulate(earliest)[:-1], out=guards.earliest)
        np.minimum(guards.latest, np.minimum.accumulate(latest[::-1])[::-1][1:], out=guards.latest)

    def _words(self, stretches: list[Stretch]) -> Iterable[tuple[int, int]]:
        words, (starts, ends) = self.batch.words, np.array(stretches, np.int32).reshape(-1, 2).T
        firsts, lasts = words.end.searchsorted(starts, "right"), words.start.searchsorted(ends)
        return [(first, end) for first, end in zip(firsts.tolist(), lasts.tolist(), strict=True) if first < end]
