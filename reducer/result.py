"""What a reduction returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import numpy as np

STATUSES = ("ok", "fragment", "over", "foreign")
OK, FRAGMENT, OVER, FOREIGN = range(len(STATUSES))


class Sentence(NamedTuple):
    """Offsets count code points of the text that was reduced."""

    start: int
    end: int
    kept: list[tuple[int, int]]
    topic_words: int
    topic_words_kept: int
    status: str
    method: str


@dataclass
class BatchSentences:
    """The sentences of a batch, as columns."""

    numbers: "np.ndarray"  # [start, end, topic words, topic words kept; sentence]
    spans: "np.ndarray"  # [start, end; span]
    span_ends: "np.ndarray"  # each sentence's first span, then the end
    statuses: list[str]
    methods: Sequence[str]

    @cached_property
    def sentences(self) -> list[Sentence]:
        spans = list(zip(*self.spans.tolist(), strict=True))
        kept = [spans[first:end] for first, end in pairwise(self.span_ends.tolist())]
        starts, ends, topics, topics_kept = self.numbers.tolist()
        return list(map(Sentence, starts, ends, kept, topics, topics_kept, self.statuses, self.methods))


class Result:
    """The reduced `text`. Its `sentences` are built when first asked for, since most callers never do."""

    __slots__ = ("_batch", "_end", "_first", "text")

    def __init__(self, text: str, batch: BatchSentences, first: int, end: int) -> None:
        self.text, self._batch, self._first, self._end = text, batch, first, end

    @property
    def sentences(self) -> list[Sentence]:
        return self._batch.sentences[self._first : self._end]

    @property
    def statuses(self) -> list[str]:
        return self._batch.statuses[self._first : self._end]

    @property
    def cuts(self) -> list[tuple[int, int]]:
        """The spans that went, with the spaces around them."""
        edges = [edge for each in self.sentences for edge in (each.start, *chain.from_iterable(each.kept), each.end)]
        return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]

    def record(self) -> dict[str, Any]:
        """The fields that a JSONL record gains."""
        fields = Sentence._fields
        return {"reduced": self.text, "sentences": [dict(zip(fields, each, strict=True)) for each in self.sentences]}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and (self.text, self.sentences) == (other.text, other.sentences)

    def __repr__(self) -> str:
        return f"Result(text={self.text!r}, sentences={self.sentences!r})"
