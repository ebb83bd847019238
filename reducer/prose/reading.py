"""Some texts, read for their prose: the batch that the networks see, and the way back to the user's own text."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, chain, repeat
from typing import NamedTuple

import numpy as np

from lm.errors import InputError
from native.text.sentences import SENTENCES
from reducer.budget import Budget
from reducer.prose.constraints import MarkedTask, Markup
from reducer.prose.documents import DocumentTask
from reducer.prose.markdown import escaped
from reducer.prose.offsets import Offsets
from reducer.prose.paragraphs import Paragraph, find_paragraphs, outside, rewritten
from reducer.prose.plain import is_bare
from reducer.prose.readers import DOCUMENTS, READERS, UNWRAPPED
from reducer.prose.spans import Kind, Prose
from reducer.prose.styled import STYLED
from reducer.prose.weaving import find_cells, staying_marks, weave
from reducer.result import Result
from reducer.task import Task
from reducer.text.analysis import analyse
from reducer.text.rebuilding import Selection, build_results
from reducer.text.wrapping import BREAK, WRAPPED

_TAG = re.compile(r"</?[A-Za-z][^<>]*>")


class _Marked(NamedTuple):
    """A text that is more than prose."""

    source: str
    format: str
    found: list[Prose]
    first: int  # its texts in the batch
    end: int
    paragraphs: Sequence[Paragraph] = ()  # under a limit for each document, one for each run


class Reading:
    """Each text has a format of `READERS`. A limit per line holds for a plain text, or for each run of a document.

    A limit per document holds for all the paragraphs of either.
    """

    def __init__(self, texts: Sequence[str], formats: Sequence[str], mode: int = SENTENCES, per: str = "sentence"):
        shown: list[str] = []
        self._marked: list[_Marked] = []
        for text, format in zip(texts, formats, strict=True):
            is_plain = format == "text" or format == UNWRAPPED
            if (is_plain or format == WRAPPED) and per != "document" and is_bare(text):
                shown.append(text)
                continue
            found, first = READERS[UNWRAPPED if is_plain and mode != SENTENCES else format](text), len(shown)
            if per == "document":
                paragraphs = find_paragraphs(text, format, found)
                shown.append("\n".join([each.prose.text for each in paragraphs]))
                self._marked.append(
                    _Marked(text, format, [each.prose for each in paragraphs], first, first + 1, paragraphs)
                )
                continue
            runs = [prose.text for prose in found]
            if is_plain and per == "sentence" and runs == [line for line in text.splitlines() if line] and _bare(found):
                shown.append(text)
                continue
            shown += runs if format in DOCUMENTS and runs else ["\n".join(runs)]
            self._marked.append(_Marked(text, format, found, first, len(shown)))
        self.batch = analyse(shown, mode)

    @cached_property
    def _places(self) -> list[list[tuple[int, Prose]]]:
        """Where each run of each marked text starts in the batch."""
        starts, every = self.batch.text_starts.tolist(), []
        for marked in self._marked:
            places = accumulate([len(prose.text) + 1 for prose in marked.found], initial=starts[marked.first])
            every.append(list(zip(places, marked.found, strict=False)))
        return every

    @cached_property
    def offsets(self) -> Offsets:
        return Offsets(self.batch.text_starts, (placed for own in self._places for placed in own))

    @cached_property
    def text_firsts(self) -> np.ndarray:
        """Each text's first one in the batch, then the end."""
        opens = np.ones(len(self.batch.text_starts), np.bool_)
        for marked in self._marked:
            if marked.format in DOCUMENTS:
                opens[marked.first + 1 : marked.end] = False
        return np.flatnonzero(opens)

    def guards_key(self, budget: Budget) -> bool:
        """Budgets can share their guards and scores if this is the same. Markup asks more of a ratio."""
        return (
            budget.ratio is None
            and budget.per != "document"
            and not all(_bare(marked.found) for marked in self._marked)
        )

    def fitted(self, budget: Budget) -> Budget:
        """Where each text has its own length, so has each of the batch's."""
        if not isinstance(budget.length, tuple):
            return budget
        counts = np.diff(self.text_firsts).tolist()
        if len(budget.length) != len(counts):
            raise InputError(f"there are {len(budget.length):,} lengths for {len(counts):,} text(s)")
        return budget.with_length(chain.from_iterable(map(repeat, budget.length, counts)))

    def task(self, budget: Budget) -> Task:
        if not self._marked:
            return Task(self.batch, budget)
        markup = Markup()
        for marked, own in zip(self._marked, self._places, strict=True):
            for at, prose in own:
                markup.add(at, prose)
                if marked.format in DOCUMENTS and budget.per == "line":
                    markup.others.append((at, prose.marker))
            markup.paragraphs += marked.paragraphs
            if marked.format not in DOCUMENTS and budget.per != "sentence" and own:
                markup.others.append((own[0][0], _TAG.sub("", _rest(marked))))
        return (DocumentTask if budget.per == "document" else MarkedTask)(self.batch, budget, markup)

    def results(self, selection: Selection) -> list[Result]:
        if not self._marked:
            return build_results(self.batch, selection)
        results = self._results(selection._replace(alternatives=()))
        for alternative in selection.alternatives:
            for result, other in zip(results, self._results(alternative), strict=True):
                if other.text != result.text:
                    result.others += (other,)
        return results

    def _results(self, selection: Selection) -> list[Result]:
        batch, kept = self.batch, selection.kept
        results = build_results(batch, selection)
        results[0].columns.move(batch.text_starts[batch.sentence_texts], self.offsets.of)
        woven = np.zeros(len(results), np.bool_)
        for marked in filter(needs_weaving, self._marked):
            woven[marked.first : marked.end] = True
        cells = (
            find_cells(batch, kept, woven.repeat(np.diff(batch.bounds[batch.text_sentences]))) if woven.any() else []
        )
        cut = batch.words.start[~kept].tolist()
        for marked, own in zip(self._marked, self._places, strict=True):
            first, source = results[marked.first], marked.source
            if woven[marked.first]:
                blocks = [each.block for each in marked.paragraphs] or [None] * len(own)
                changed = [
                    (at, run, block)
                    for (at, run), block in zip(own, blocks, strict=True)
                    if bisect_left(cut, at) < bisect_left(cut, at + len(run.text))
                ]
                text, marks = _written(marked, changed, cells)
            else:
                text, marks = source[: own[0][1].start] + first.text + source[own[0][1].end :], []
            results[marked.first] = first.through(results[marked.end - 1], text, marks)
        return [results[first] for first in self.text_firsts[:-1].tolist()]


def needs_weaving(marked: _Marked) -> bool:
    return len(marked.found) != 1 or bool(marked.found[0].spans) or marked.format == "markdown"


def _rest(marked: _Marked) -> str:
    """What always stays of a plain text."""
    if marked.paragraphs:
        return outside(marked.source, marked.paragraphs)
    return rewritten(marked.source, [(prose.start, prose.end, "") for prose in marked.found])


def _written(
    marked: _Marked, changed: list[tuple[int, Prose, tuple[int, int] | None]], cells: list[str]
) -> tuple[str, list[tuple[int, int]]]:
    """The source with some of its runs woven again, or gone with their blocks, and the marks in those that stay."""
    source, marks = marked.source, []
    changes: list[tuple[int, int, str | None]] = []
    for at, prose, block in changed:
        own = cells[at : at + len(prose.text)]
        if block and not any(own):
            changes.append((*block, "" if marked.format == STYLED else None))
            continue
        if marked.paragraphs and marked.format != STYLED:
            prose = _without_emptied_lines(source, prose, own)
        woven = weave(source, prose, own)
        if marked.format == "markdown":
            woven = escaped(woven, source[prose.start : prose.end])
        changes.append((prose.start, prose.end, woven))
        marks += staying_marks(prose, own)
    return rewritten(source, changes), marks


def _without_emptied_lines(source: str, prose: Prose, cells: list[str]) -> Prose:
    """Of the line breaks in one cut from a wrapped paragraph, one stays, in place of the space that it leaves."""
    kept, spans, gaps = [place for place, cell in enumerate(cells) if cell], [], set()
    for place, span in prose.spans:
        if span.kind == Kind.BREAK and not any(cells[place : place + 1]) and BREAK.search(source, span.start, span.end):
            if (gap := bisect_left(kept, place)) in gaps or gap in (0, len(kept)) or len(cells[kept[gap]]) < 2:
                continue
            gaps.add(gap)
        spans.append((place, span))
    return prose._replace(spans=spans)


def _bare(found: list[Prose]) -> bool:
    return not any(prose.spans or prose.is_label for prose in found)
