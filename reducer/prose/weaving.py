"""Writing a run of prose again, with its markup among the words that are left."""

from collections.abc import Sequence

import numpy as np

from reducer.prose.spans import Kind, Prose, Span
from reducer.text.analysis import Batch
from reducer.text.rebuilding import write


def find_cells(batch: Batch, kept: np.ndarray, wanted: np.ndarray | None = None) -> list[str]:
    """What became of each character of the batch: nothing, or itself, perhaps as a capital or after a cut's space.

    `wanted` may mark the words of the only texts to be worked out.
    """
    cells, words, written = [""] * (len(batch.points) + 1), batch.words, write(batch, kept)
    kept = kept if wanted is None else kept & wanted
    opens = np.zeros(len(kept) + 1, np.bool_)
    opens[batch.bounds[batch.text_sentences]] = True
    firsts = np.flatnonzero(kept & (opens[:-1] | ~np.roll(kept, 1)))
    lasts = np.flatnonzero(kept & (opens[1:] | ~np.roll(kept, -1)))
    text_starts, reached = set(written.ends.tolist()), 0
    for start, end, place in np.array([words.start[firsts], words.end[lasts], written.places[firsts]]).T.tolist():
        cells[start:end] = written.text[place : place + end - start]
        cells[start] = " " * (place > reached and place not in text_starts) + cells[start]
        reached = place + end - start
    return cells


def weave(source: str, prose: Prose, cells: Sequence[str]) -> str:
    """`cells` has one for each character that is shown. A cut's space before the first word is left to the caller."""
    loom, at, emptied = _Loom(source), 0, _emptied(prose, cells)
    for place, span in prose.spans:
        loom.add(cells[at:place])
        at = place + len(span.shown)
        own, raw = cells[place:at], source[span.start : span.end]
        if span.kind == Kind.ATOMIC and not own:
            if _follows_a_word(prose, cells, place):
                loom.marks.append(span)
        elif any(own) or span.kind == Kind.FIXED:
            loom.add(own if any(own) else [" x"], _recased(raw, span, "".join(own)))
        elif span.kind >= Kind.OPENING and span.pair not in emptied:
            loom.marks.append(span)
    loom.add(cells[at:])
    return loom.finish()


def staying_marks(prose: Prose, cells: Sequence[str]) -> list[tuple[int, int]]:
    """The tags, breaks and footnote marks that no cut takes along."""
    emptied = _emptied(prose, cells)
    return [
        (span.start, span.end)
        for place, span in prose.spans
        if (span.kind >= Kind.OPENING and span.pair not in emptied)
        or (span.kind == Kind.ATOMIC and not span.shown and _follows_a_word(prose, cells, place))
    ]


def _follows_a_word(prose: Prose, cells: Sequence[str], place: int) -> bool:
    """Whether what a footnote mark there belongs to has stayed."""
    return bool(not place or cells[place - 1] or (place > 1 and cells[place - 2] and prose.text[place - 1] == " "))


def _emptied(prose: Prose, cells: Sequence[str]) -> set[int]:
    """The pairs with nothing left between them."""
    opened: dict[int, int] = {}
    emptied = set()
    for place, span in prose.spans:
        if span.pair is not None and span.kind == Kind.OPENING:
            opened[span.pair] = place
        elif span.pair in opened and opened[span.pair] < place and not any(cells[opened[span.pair] : place]):
            emptied.add(span.pair)
    return emptied


def _recased(raw: str, span: Span, written: str) -> str:
    """An entity that now opens its sentence becomes the capital's."""
    if span.kind != Kind.CHARACTER or not span.shown.islower() or not written[-1].isupper():
        return raw
    return f"&#{ord(written[-1])};" if raw.startswith("&#") else raw[0] + raw[1].upper() + raw[2:]


class _Loom:
    def __init__(self, source: str) -> None:
        self._source = source
        self._pieces: list[str] = []
        self.marks: list[Span] = []  # those since the last text
        self._breaks: list[Span] = []  # those that were cut out, and wait for a space

    def add(self, cells: Sequence[str], raw: str | None = None) -> None:
        if not (text := "".join(cells)):
            return
        if not (self.marks or self._breaks or raw is not None) and self._pieces:
            self._pieces.append(text)
            return
        spaced = len(next(filter(None, cells))) > 1
        gap = " " if spaced and self._pieces and all(span.kind != Kind.BREAK_TAG for span in self.marks) else ""
        before, after = self._take_marks()
        text = text[spaced:] if raw is None else raw
        if gap and self._breaks:
            gap = self._raw(self._breaks.pop())
        elif self._breaks and raw is None and " " in text and self._pieces:
            text = text.replace(" ", self._raw(self._breaks.pop()), 1)
        self._pieces += [before, gap, after, text]

    def finish(self) -> str:
        last = self._take_marks()
        return "".join([*self._pieces, *last, *[self._raw(span) for span in self._breaks if span.kind == Kind.BREAK]])

    def _take_marks(self) -> tuple[str, str]:
        """Those that stand before a space, and those after."""
        marks, self.marks = self.marks, []
        if not marks:
            return "", ""
        self._breaks += [span for span in marks if span.kind >= Kind.BREAK]
        left = [span for span in marks if span.kind < Kind.BREAK]
        closed = [place + 1 for place, span in enumerate(left) if span.kind != Kind.OPENING and span.pair is not None]
        opened = [place for place, span in enumerate(left) if span.kind == Kind.OPENING]
        middle = max([min(opened, default=len(left)), *closed])
        return "".join(map(self._raw, left[:middle])), "".join(map(self._raw, left[middle:]))

    def _raw(self, span: Span) -> str:
        return self._source[span.start : span.end]
