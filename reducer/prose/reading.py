"""Some texts, read for their prose: the batch that the networks see, and the way back to the user's own text."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from native.text.sentences import SENTENCES
from reducer.budget import Budget
from reducer.prose.constraints import MarkedTask, Markup
from reducer.prose.markdown import escaped
from reducer.prose.offsets import Offsets
from reducer.prose.plain import is_bare
from reducer.prose.readers import DOCUMENTS, READERS, UNWRAPPED
from reducer.prose.spans import Prose
from reducer.prose.weaving import find_cells, staying_marks, weave
from reducer.result import Result
from reducer.task import Task
from reducer.text.analysis import analyse
from reducer.text.rebuilding import Selection, build_results

_TAG = re.compile(r"</?[A-Za-z][^<>]*>")


class _Marked(NamedTuple):
    """A text that is more than prose."""

    source: str
    format: str
    found: list[Prose]
    first: int  # its texts in the batch
    end: int


class Reading:
    """Each text has a format of `READERS`. A limit per line holds for a plain text, or for each run of a document."""

    def __init__(self, texts: Sequence[str], formats: Sequence[str], mode: int = SENTENCES, per: str = "sentence"):
        shown: list[str] = []
        self._marked: list[_Marked] = []
        for text, format in zip(texts, formats, strict=True):
            is_plain = format == "text" or format == UNWRAPPED
            if is_plain and is_bare(text):
                shown.append(text)
                continue
            found, first = READERS[UNWRAPPED if is_plain and mode != SENTENCES else format](text), len(shown)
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
        every = []
        for marked in self._marked:
            sizes = [int(self.batch.text_starts[marked.first]), *[len(prose.text) + 1 for prose in marked.found]]
            every.append(list(zip(np.cumsum(sizes).tolist(), marked.found, strict=False)))
        return every

    @cached_property
    def offsets(self) -> Offsets:
        return Offsets(self.batch.text_starts, (placed for own in self._places for placed in own))

    @cached_property
    def text_firsts(self) -> np.ndarray:
        """Each text's first one in the batch, then the end."""
        opens = np.ones(len(self.batch.text_starts), np.bool_)
        for marked in self._marked:
            opens[marked.first + 1 : marked.end] = False
        return np.flatnonzero(opens)

    def task(self, budget: Budget) -> Task:
        if not self._marked:
            return Task(self.batch, budget)
        markup = Markup()
        for marked, own in zip(self._marked, self._places, strict=True):
            for at, prose in own:
                markup.add(at, prose)
                if marked.format in DOCUMENTS:
                    markup.others.append((at, prose.marker))
            if marked.format not in DOCUMENTS and budget.per == "line" and own:
                edges = [0, *(edge for _, prose in own for edge in (prose.start, prose.end)), len(marked.source)]
                rest = "".join([marked.source[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)])
                markup.others.append((own[0][0], _TAG.sub("", rest)))
        return MarkedTask(self.batch, budget, markup)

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
        text_words, in_marked = batch.bounds[batch.text_sentences].tolist(), np.zeros_like(kept)
        for marked in self._marked:
            in_marked[text_words[marked.first] : text_words[marked.end]] = True
        cells = find_cells(batch, kept, in_marked)
        gone = np.zeros(len(cells) + 1, np.int64)
        gone[batch.words.start[~kept] + 1] = 1
        gone = gone.cumsum()
        for marked, own in zip(self._marked, self._places, strict=True):
            pieces, reached, marks = [], 0, []
            for at, prose in own:
                if gone[at] < gone[end := at + len(prose.text)]:
                    woven = weave(marked.source, prose, cells[at:end])
                    if marked.format == "markdown":
                        woven = escaped(woven, marked.source[prose.start : prose.end])
                    pieces += [marked.source[reached : prose.start], woven]
                    marks += staying_marks(prose, cells[at:end])
                    reached = prose.end
            text = "".join(pieces) + marked.source[reached:]
            results[marked.first] = results[marked.first].through(results[marked.end - 1], text, marks)
        return [results[first] for first, _ in pairwise(self.text_firsts.tolist())]


def _bare(found: list[Prose]) -> bool:
    return not any(prose.spans or prose.is_label for prose in found)
