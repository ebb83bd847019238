"""The sheet of a batch of text: its words, the markup around them, and which of them each result keeps."""

import html
import re
from collections.abc import Iterator, Sequence

import numpy as np

from native.text.sentences import SENTENCES, WHOLE_LINES
from reducer.budget import Budget
from reducer.prose.reading import Reading, _needs_weaving
from reducer.prose.spans import Kind, Prose
from reducer.result import BatchSentences, Result
from reducer.topics.scoring import Topics
from reducer.views.page import Data
from reducer.views.page.words import as_bits, as_steps, describe, describe_run, in_spans

_HEADING = re.compile(r"^ {0,3}#{1,6} +\Z|<[hH][1-6]\b[^<>]*>\s*(?:<[^<>/]*>\s*)*\Z", re.MULTILINE)
_LINK_MARKS = re.compile(r"</?[A-Za-z][^<>:]*?(?:=[^<>]*)?>|^\[(?=.*\]\()|\]\(.*\)$", re.DOTALL)
_APART = 1 << 32  # more than any offset, so that one number gives a sentence and a place in its text


class ProseSheet(Reading):
    def __init__(self, texts: Sequence[str], formats: Sequence[str], budget: Budget) -> None:
        super().__init__(texts, formats, WHOLE_LINES if budget.lines else SENTENCES, budget.per)
        self._budget, words, bounds = budget, self.batch.words, self.batch.bounds
        self._sources = self.offsets.of(np.array([words.start, words.end]))
        self._keys = self._sources[0] + _APART * np.arange(len(bounds) - 1).repeat(np.diff(bounds))

    def data(self, versions: list[list[Result]], topics: Topics) -> Data:
        """`versions` has the results at each level. The first level's alternatives follow the last level."""
        results = [each for results in versions for each in results[:1]]
        results += [other for result in versions[0] for other in result.others]
        task = self.task(self.fitted(self._budget))
        return describe(self.batch, topics.significance(self.batch)) | {
            "sources": as_steps(*self._sources),
            "recordTexts": self.text_firsts.tolist(),
            "marked": dict(self._records()),
            "groups": self.batch.bounds.searchsorted(task.group_words).tolist(),
            "limits": task.asked.tolist(),
            "spent": task.spent.tolist(),
            "versions": list(map(self._version, {id(each.columns): each.columns for each in results}.values())),
        }

    def _version(self, columns: BatchSentences) -> Data:
        spans = columns.spans + _APART * np.arange(len(columns.statuses)).repeat(np.diff(columns.span_ends))
        risks = columns.risks() if callable(columns.risks) else columns.risks
        return {
            "kept": as_bits(in_spans(self._keys, *spans)),
            "statuses": _coded(columns.statuses),
            "methods": _coded(columns.methods),
            **dict(zip(("risks", "cutStarts", "cutEnds", "doubts"), risks.tolist(), strict=True)),
        }

    def _records(self) -> Iterator[tuple[int, Data]]:
        """Those that are more than prose, by their first text in the batch."""
        for marked, places in zip(self._marked, self._places, strict=True):
            runs = [_run(at, marked.source, prose) for at, prose in places]
            record = {"source": marked.source, "format": marked.format, "woven": _needs_weaving(marked), "runs": runs}
            yield marked.first, record


def _run(at: int, source: str, prose: Prose) -> Data:
    run = describe_run(at, source, prose)
    for span in run["spans"]:
        if span["kind"] == Kind.ATOMIC:  # the networks read a stand-in, and a person the link's or the code's own text
            span["label"] = html.unescape(_LINK_MARKS.sub("", span["raw"])) or span["raw"]
    heading = _HEADING.search(source, max(prose.start - 200, 0), prose.start)
    return run | {"start": prose.start, "end": prose.end, "heading": bool(heading)}


def _coded(values: Sequence[str]) -> tuple[list[str], list[int]]:
    """The different values, and each one's index among them."""
    indices: dict[str, int] = {}
    codes = [indices.setdefault(value, len(indices)) for value in values]
    return list(indices), codes
