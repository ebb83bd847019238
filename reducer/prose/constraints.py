"""What the kinds of span ask of the search."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from native.text import kinds
from reducer.budget import Budget
from reducer.prose.spans import Kind, Prose, width
from reducer.task import Guarded, Task
from reducer.text.analysis import Batch

Stretch = tuple[int, int]  # of the batch


@dataclass
class Markup:
    runs: list[int] = field(default_factory=list)  # where each starts
    fixed: list[Stretch] = field(default_factory=list)
    whole: list[Stretch] = field(default_factory=list)
    valued: list[Stretch] = field(default_factory=list)  # only a hard limit may cut them
    lines: list[Stretch] = field(default_factory=list)  # under a ratio, each keeps a word
    markers: list[tuple[int, str]] = field(default_factory=list)  # what a limit pays for, at its sentence's place
    others: list[tuple[int, str]] = field(default_factory=list)  # and what a limit on the whole text pays for

    def add(self, at: int, prose: Prose) -> None:
        self.runs.append(at)
        if prose.marker:
            self.markers.append((at, prose.marker))
        if prose.is_label:
            self.valued.append((at, at + len(prose.text)))
        if not prose.spans:
            return
        line, pairs = at, Counter([span.pair for _, span in prose.spans])
        for place, span in prose.spans:
            start, end = at + place, at + place + len(span.shown)
            if span.kind in (Kind.FIXED, Kind.ATOMIC):
                self.whole.append((start, end))
                (self.fixed if span.kind == Kind.FIXED else self.valued).append((start - (0 < place == end - at), end))
            elif span.kind >= Kind.BREAK:
                self.lines.append((line, start))
                line = end
            elif span.pair is not None and pairs[span.pair] == 1 and 0 < place < len(prose.text):
                # Its other half is outside, so it needs a word to hold on to.
                self.fixed.append((start, start + 1) if span.kind == Kind.OPENING else (start - 1, start))
        if line > at:
            self.lines.append((line, at + len(prose.text)))


class MarkedTask(Task):
    """Tasks share their guards only if all have a ratio, or none has."""

    def __init__(self, batch: Batch, budget: Budget, markup: Markup, guarded: Guarded | None = None) -> None:
        self._markup = markup
        super().__init__(batch, budget, guarded)

    def under(self, budget: Budget) -> Task:
        return MarkedTask(self.batch, budget, self._markup, self.guarded)

    @cached_property
    def openings(self) -> np.ndarray:
        pieces = self.batch.words.end[self.bounds[:-1]].searchsorted(self._markup.runs, "right")
        pieces = np.unique(pieces[pieces < len(self.wholes)])
        groups = self.groups.searchsorted(pieces, "right") - 1
        return pieces[np.bincount(groups)[groups] > 1]

    @cached_property
    def spent(self) -> np.ndarray:
        spent, by_line = np.zeros(len(self.groups) - 1, np.int64), self.budget.per == "line"
        if paid := self._markup.others if by_line else self._markup.markers:
            places, texts = zip(*paid, strict=True)
            starts = self.batch.text_starts if by_line else self.batch.words.end[self.batch.bounds[1:] - 1]
            groups = starts.searchsorted(places, "right") - by_line
            sizes = [len(text.split()) if self.budget.max_words else width(text) for text in texts]
            spent += np.bincount(groups, sizes, len(spent))[: len(spent)].astype(np.int64)
        return spent

    def _guard(self) -> Guarded:
        guarded, markup, soft = super()._guard(), self._markup, self.budget.ratio is not None
        guards, wanted = guarded.guards, guarded.wanted
        for first, end in self._words(markup.fixed + markup.valued * soft):
            wanted[first:end] = guards.required[first:end] = True
        for first, end in self._words(markup.whole):
            if end - first > 1:
                after = np.setdiff1d(np.arange(first + 1, end), self.bounds[slice(*self._pieces(first, end))])
                guards.welded[after], guards.earliest[:, after], guards.latest[:, after - 1] = True, after - 1, after
        for first, end in self._words(markup.lines * soft):
            self._keep_one(guarded, first, end)
        return guarded

    def _keep_one(self, guarded: Guarded, first: int, end: int) -> None:
        """Let no cut jump over a line. Of one that two sentences share, the longer part keeps a word."""
        low, high = self._pieces(first, end)
        edges = [first, *self.bounds[low:high].tolist(), end]
        part = max(range(len(edges) - 1), key=lambda part: edges[part + 1] - edges[part])
        words = edges[part] + np.flatnonzero(self.batch.words.shape[edges[part] : edges[part + 1]] < kinds.COMMA)
        if len(words):
            earliest = guarded.guards.earliest[:, words[-1] + 1 : self.bounds[low + part]]
            latest = guarded.guards.latest[:, self.bounds[low + part - 1] : words[0]]
            np.maximum(earliest, words[0], out=earliest)
            np.minimum(latest, words[-1], out=latest)

    def _pieces(self, first: int, end: int) -> tuple[int, int]:
        """Those that start after `first` and before `end`."""
        return int(self.bounds.searchsorted(first, "right")), int(self.bounds.searchsorted(end))

    def _words(self, stretches: list[Stretch]) -> Iterable[tuple[int, int]]:
        words, (starts, ends) = self.batch.words, np.array(stretches, np.int32).reshape(-1, 2).T
        firsts, lasts = words.end.searchsorted(starts, "right"), words.start.searchsorted(ends)
        return [(first, end) for first, end in zip(firsts.tolist(), lasts.tolist(), strict=True) if first < end]
