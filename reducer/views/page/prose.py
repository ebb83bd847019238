"""The sheet of a batch of text: its words, the markup around them, and which of them each result keeps."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from native.text.sentences import SENTENCES, WHOLE_LINES
from reducer.budget import Budget
from reducer.prose.paragraphs import FINDERS, HEADING, Paragraph, find_paragraphs
from reducer.prose.reading import Reading, needs_weaving
from reducer.prose.spans import Kind, Prose
from reducer.result import BatchSentences, Result
from reducer.topics.scoring import Topics
from reducer.views.page import Data
from reducer.views.page.words import as_bits, as_steps, describe, describe_run, in_spans

_LINK_MARKS = re.compile(r"</?[A-Za-z][^<>:=]*(?:=[^<>]*)?>|^\[(?=.*\]\()|\]\([^\[\]]*\)$", re.DOTALL)
_APART = 1 << 32  # more than any offset, so that one number gives a sentence and a place in its text


class ProseSheet(Reading):
    def __init__(self, texts: Sequence[str], formats: Sequence[str], budget: Budget) -> None:
        super().__init__(texts, formats, WHOLE_LINES if budget.lines else SENTENCES, budget.per)
        self._per, words, bounds = budget.per, self.batch.words, self.batch.bounds
        self._sources = self.offsets.of(np.array([words.start, words.end]))
        self._keys = self._sources[0] + _APART * np.arange(len(bounds) - 1).repeat(np.diff(bounds))

    def data(self, versions: list[list[Result]], limits: Sequence[tuple[str, float]], topics: Topics) -> Data:
        """`versions` has the results at each level, and `limits` each record's unit and length."""
        units = sorted({unit for unit, _ in limits} - {"ratio"})
        return describe(self.batch, topics.significance(self.batch)) | {
            "sources": as_steps(*self._sources),
            "recordTexts": self.text_firsts.tolist(),
            "marked": dict(self._records()),
            "limits": limits,
            "spent": {unit: self._spent(unit) for unit in units},
            "versions": list(self._versions(versions)),
        }

    def _spent(self, unit: str) -> list[int]:
        """What each limit in this unit pays for besides the words, such as a list's marker."""
        options: Data = {unit: 1, "per": self._per}
        return self.task(Budget(**options)).spent.tolist()

    def _versions(self, versions: list[list[Result]]) -> Iterator[Data]:
        """Each level's, and then the first level's alternatives. Records that were reduced together share columns."""
        together = defaultdict(list)
        for number, result in enumerate(versions[0]):
            together[id(result.columns)].append(number)
        sentence_records = self.text_firsts.searchsorted(self.batch.sentence_texts, "right") - 1
        sentences, columns = [], []
        for numbers in together.values():
            results = [level[numbers[0]] for level in versions]
            results += [other for number in numbers for other in versions[0][number].others]
            sentences.append(np.flatnonzero(np.isin(sentence_records, numbers)))
            columns.append(list({id(each.columns): each.columns for each in results}.values()))
        for number in range(max(map(len, columns), default=0)):
            yield self._version(sentences, [own[number if number < len(own) else 0] for own in columns])

    def _version(self, sentences: list[np.ndarray], columns: list[BatchSentences]) -> Data:
        count = len(self.batch.bounds) - 1
        kept, risks = np.zeros(len(self._keys), np.bool_), np.zeros((4, count), np.int64)
        names = np.empty((2, count), object)
        for own, each in zip(sentences, columns, strict=True):
            kept |= in_spans(self._keys, *(each.spans + _APART * own.repeat(np.diff(each.span_ends))))
            risks[:, own] = each.risks() if callable(each.risks) else each.risks
            names[0, own], names[1, own] = each.statuses, each.methods
        fields = "statuses", "methods", "risks", "cutStarts", "cutEnds", "doubts"
        return dict(zip(fields, [*map(_coded, names.tolist()), *risks.tolist()], strict=True), kept=as_bits(kept))

    def _records(self) -> Iterator[tuple[int, Data]]:
        """Those that are more than prose, by their first text in the batch."""
        for marked, places in zip(self._marked, self._places, strict=True):
            source, format, paragraphs = marked.source, marked.format, marked.paragraphs
            if format in FINDERS and not paragraphs:
                paragraphs = find_paragraphs(source, format, marked.found)
            found = {each.prose.start: each for each in paragraphs}
            runs = [_run(at, source, prose, found.get(prose.start)) for at, prose in places]
            yield marked.first, {"source": source, "format": format, "woven": needs_weaving(marked), "runs": runs}


def _run(at: int, source: str, prose: Prose, paragraph: Paragraph | None) -> Data:
    run: Data = describe_run(at, source, prose) | {"start": prose.start, "end": prose.end}
    for span in run["spans"]:
        if span["kind"] == Kind.ATOMIC:  # the networks read a stand-in, and a person the link's or the code's own text
            span["label"] = html.unescape(_LINK_MARKS.sub("", span["raw"])) or span["raw"]
    if paragraph:
        run |= {"heading": paragraph.depth == HEADING, "block": paragraph.block, "framing": paragraph.framing}
    return run


def _coded(values: Sequence[str]) -> tuple[list[str], list[int]]:
    """The different values, and each one's index among them."""
    indices: dict[str, int] = {}
    codes = [indices.setdefault(value, len(indices)) for value in values]
    return list(indices), codes
