"""The perplexity of each text in a stream, and keeping those within bounds."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress, tee
from numbers import Real
from typing import NamedTuple, TypeVar

import numpy as np

from lm.base.lines import as_texts, check_several, in_blocks
from lm.base.threads import map_in_order, usable_cores
from lm.errors import InputError
from lm.model import LanguageModel, Scores
from reducer.ngrams.scoring import TextScorer, TextScores

Item = TypeVar("Item")

_BLOCK_CHARACTERS = 100_000


class Scored(NamedTuple):
    perplexity: float | None  # None for a text that is missing or has no words
    words: int
    unknown: int


@dataclass(frozen=True)
class Thresholds:
    """The perplexities that pass, both ends included."""

    min_perplexity: float | None = None
    max_perplexity: float | None = None

    def __post_init__(self) -> None:
        low, high = self.min_perplexity, self.max_perplexity
        for option, value in ("--min-perplexity", low), ("--max-perplexity", high):
            if value is not None and not (isinstance(value, Real) and value >= 0):
                raise InputError(f"{option} must be a number, zero or more, not {value!r}")
        if low is not None and high is not None and low > high:
            raise InputError(f"--min-perplexity {low} is above --max-perplexity {high}, so nothing could pass")

    @property
    def given(self) -> bool:
        return self.min_perplexity is not None or self.max_perplexity is not None

    def passes(self, perplexities: np.ndarray) -> np.ndarray:
        """A mask. NaN, which a text without words has, never passes."""
        high = np.inf if self.max_perplexity is None else self.max_perplexity
        return (perplexities >= (self.min_perplexity or 0)) & (perplexities <= high)


def perplexities(
    model: LanguageModel, texts: Iterable[object], *, segmented: bool = False, lines: bool = False
) -> Iterator[Scored]:
    """For each text, in order, read a block at a time. None, NaN and pandas' NA count as empty texts."""
    return chain.from_iterable(map(_each_text, _score_blocks(model, texts, segmented, lines)))


def filter_texts(
    model: LanguageModel,
    items: Iterable[Item],
    *,
    min_perplexity: float | None = None,
    max_perplexity: float | None = None,
    key: Callable[[Item], object] | None = None,
    segmented: bool = False,
    lines: bool = False,
) -> Iterator[Item]:
    """The items whose text has words, and a perplexity within the bounds. `key` gives the text of a record."""
    thresholds = Thresholds(min_perplexity, max_perplexity)
    check_several(items)
    items, ahead = tee(items)
    blocks = _score_blocks(model, map(key, ahead) if key else ahead, segmented, lines)
    return compress(items, chain.from_iterable(thresholds.passes(block.perplexities).tolist() for block in blocks))


def score_texts(
    model: LanguageModel, texts: Iterable[object], *, segmented: bool = False, lines: bool = False
) -> Iterator[tuple[Scores, int]]:
    """Arrays with an item for each text, many texts at a time, and the number of their sentences."""
    blocks = _score_blocks(model, texts, segmented, lines)
    return ((Scores(block.log_probs, block.words, block.unknown), int(block.sentences.sum())) for block in blocks)


def _score_blocks(model: LanguageModel, texts: Iterable[object], segmented: bool, lines: bool) -> Iterator[TextScores]:
    scorer = TextScorer(model, segmented=segmented, lines=lines)
    return map_in_order(scorer, in_blocks(as_texts(texts), _BLOCK_CHARACTERS), usable_cores())


def _each_text(block: TextScores) -> Iterator[Scored]:
    values = block.perplexities.astype(object)
    values[np.isnan(block.perplexities)] = None
    rows = zip(values.tolist(), block.words.tolist(), block.unknown.tolist(), strict=True)
    return map(partial(tuple.__new__, Scored), rows)  # twice as quick as Scored's own constructor
