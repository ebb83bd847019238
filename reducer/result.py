"""What a reduction returns."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import numpy as np

STATUSES = ("ok", "doubtful", "fragment", "over", "foreign")  # of two that apply, the later is given
OK, DOUBTFUL, FRAGMENT, OVER, FOREIGN = range(len(STATUSES))
RISK_STEPS = 10_000
_DOUBTS = (None, "grammar", "meaning")


class Sentence(NamedTuple):
    """Offsets count code points of the text that was reduced."""

    start: int
    end: int
    kept: list[tuple[int, int]]
    topic_words: int
    topic_words_kept: int
    status: str
    method: str
    risk: float  # the chance that it is broken or false
    riskiest_cut: tuple[int, int] | None
    doubt: str | None  # what that cut most endangers: "grammar" or "meaning"


@dataclass
class BatchSentences:
    """The sentences of a batch, as columns."""

    numbers: "np.ndarray"  # [start, end, topic words, topic words kept; sentence]
    spans: "np.ndarray"  # [start, end; span]
    span_ends: "np.ndarray"  # each sentence's first span, then the end
    statuses: list[str]
    methods: Sequence[str]
    # [risk in RISK_STEPS, the riskiest cut's start and end, its index in _DOUBTS; sentence], or what works that out
    risks: "np.ndarray | Callable[[], np.ndarray]"

    @cached_property
    def kept(self) -> list[list[tuple[int, int]]]:
        spans = list(zip(*self.spans.tolist(), strict=True))
        return [spans[first:end] for first, end in pairwise(self.span_ends.tolist())]

    @cached_property
    def cuts(self) -> list[list[tuple[int, int]]]:
        return list(map(_between, *self.numbers[:2].tolist(), self.kept))

    @cached_property
    def sentences(self) -> list[Sentence]:
        starts, ends, topics, topics_kept = self.numbers.tolist()
        steps, firsts, lasts, kinds = self._known_risks().tolist()
        risks, doubts = [step / RISK_STEPS for step in steps], [_DOUBTS[kind] for kind in kinds]
        cuts = [(first, last) if kind else None for first, last, kind in zip(firsts, lasts, kinds, strict=True)]
        columns = starts, ends, self.kept, topics, topics_kept, self.statuses, self.methods, risks, cuts, doubts
        return list(map(Sentence._make, zip(*columns, strict=True)))

    def move(self, origins: "np.ndarray", place: Callable[["np.ndarray"], "np.ndarray"]) -> None:
        """Have offsets count in other texts. `place` takes [start, end; span], with each sentence's origin added."""
        self.numbers[:2] = place(self.numbers[:2] + origins)
        self.spans = place(self.spans + origins.repeat(self.span_ends[1:] - self.span_ends[:-1]))
        self.risks = partial(_moved, self.risks, origins, place)

    def _known_risks(self) -> "np.ndarray":
        if callable(self.risks):
            self.risks = self.risks()
        return self.risks

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"risks": self._known_risks()}


def _between(at: int, end: int, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    gaps = []
    for start, stop in spans:
        if at < start:
            gaps.append((at, start))
        at = max(at, stop)
    return [*gaps, (at, end)] if at < end else gaps


def _with_marks(sentence: Sentence, marks: Sequence[tuple[int, int]]) -> Sentence:
    start, end = sentence.start, sentence.end
    inside = marks[bisect_left(marks, (start,)) : bisect_left(marks, (end,))]
    return sentence._replace(kept=_between(start, end, _between(start, end, sorted([*sentence.kept, *inside]))))


def _moved(risks: Any, origins: "np.ndarray", place: Callable[["np.ndarray"], "np.ndarray"]) -> "np.ndarray":
    risks = risks() if callable(risks) else risks
    risks[1:3] = place(risks[1:3] + origins)
    return risks


class Result:
    """The reduced `text`. Its `sentences` are built when first asked for, since most callers never do."""

    __slots__ = ("_end", "_first", "_marks", "columns", "others", "text")

    def __init__(
        self, text: str, columns: BatchSentences, first: int, end: int, marks: Sequence[tuple[int, int]] = ()
    ) -> None:
        self.text, self.columns, self._first, self._end, self._marks = text, columns, first, end, marks
        self.others: tuple[Result, ...] = ()

    def through(self, last: "Result", text: str, marks: Sequence[tuple[int, int]]) -> "Result":
        """One result for the sentences from ours to those of `last`. `marks` are the spans that no cut takes along."""
        return Result(text, self.columns, self._first, last._end, marks)

    @property
    def sentences(self) -> list[Sentence]:
        sentences = self.columns.sentences[self._first : self._end]
        return [_with_marks(each, self._marks) for each in sentences] if self._marks else sentences

    @property
    def statuses(self) -> list[str]:
        return self.columns.statuses[self._first : self._end]

    @property
    def status(self) -> str:
        """The gravest of its sentences'."""
        return max(self.statuses, key=STATUSES.index, default="ok")

    @property
    def risk(self) -> float:
        """The chance that any of its sentences is broken or false."""
        return any_of([sentence.risk for sentence in self.sentences])

    @property
    def alternatives(self) -> list["Result"]:
        """This reduction, and the others that were found if more were asked for."""
        return [self, *self.others]

    @property
    def cuts(self) -> list[tuple[int, int]]:
        """The spans that went, with the spaces around them."""
        if self._marks:
            return [cut for each in self.sentences for cut in _between(each.start, each.end, each.kept)]
        return [cut for cuts in self.columns.cuts[self._first : self._end] for cut in cuts]

    def record(self, *, alternatives: bool = False) -> dict[str, Any]:
        """The fields that a JSONL record gains."""
        sentences = [dict(zip(Sentence._fields, each, strict=True)) for each in self.sentences]
        record: dict[str, Any] = {"reduced": self.text, "sentences": sentences}
        if alternatives:
            record["alternatives"] = [{**each.record(), "risk": each.risk} for each in self.alternatives]
        return record

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and (self.text, self.sentences) == (other.text, other.sentences)

    def __repr__(self) -> str:
        return f"Result(text={self.text!r}, sentences={self.sentences!r})"


def any_of(risks: Sequence[float]) -> float:
    return round(RISK_STEPS * (1 - math.prod([1 - risk for risk in risks]))) / RISK_STEPS
