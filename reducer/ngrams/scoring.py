"""Scoring users' text, raw or segmented, with an n-gram model."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import IO

import numpy as np

from lm.base.files import StrPath
from lm.base.lines import in_blocks
from lm.base.threads import map_in_order, usable_cores
from lm.model import LanguageModel, Scores
from reducer.formats.reading import read_texts

_BLOCK_CHARACTERS = 100_000
_SUSPECT_SHARE = 0.3  # of unknown words

# Scores the sentences of some texts, and says where each text's sentences start, and then where they end.
_Scorer = Callable[[list[str]], tuple[Scores, np.ndarray]]


@dataclass
class Perplexity:
    """The totals over a corpus."""

    log_prob: float = 0.0
    sentences: int = 0
    words: int = 0
    unknown: int = 0

    @property
    def value(self) -> float:
        """Per word and sentence end, unknown words included."""
        exponent = -self.log_prob / (self.words + self.sentences) if self.sentences else math.nan
        return math.inf if exponent > sys.float_info.max_10_exp else 10**exponent

    def __str__(self) -> str:
        if not self.sentences:
            return "no sentences to score"
        share = self.unknown / max(self.words, 1)
        return (
            f"perplexity {self.value:.4f} (sentences: {self.sentences:,}, words: {self.words:,}, "
            f"unknown words: {self.unknown:,} or {share:.1%})"
        ) + (
            "; the model's language, spelling or segmentation may not be this text's" if share > _SUSPECT_SHARE else ""
        )


def score_texts(
    model: LanguageModel, texts: Iterable[str], *, segmented: bool = False, lines: bool = False
) -> Iterator[tuple[Scores, int]]:
    """Scores with an item for each text, summed over its sentences, many texts at a time; and their sentence count.

    Raw text is segmented and matched to the model's spelling. In `segmented` text a line is a sentence, and its
    tokens are looked up exactly as they stand.
    """
    scorer = partial(_score_segmented, model) if segmented else _raw_scorer(model, lines)

    def score_block(block: list[str]) -> tuple[Scores, int]:
        scores, bounds = scorer(block)
        owners = np.arange(len(block)).repeat(np.diff(bounds))
        sums = (np.bincount(owners, column, len(block)).astype(column.dtype) for column in scores)
        return Scores(*sums), len(owners)

    return map_in_order(score_block, in_blocks(texts, _BLOCK_CHARACTERS), usable_cores())


def score_files(
    model_path: StrPath,
    paths: Sequence[StrPath],
    output: IO[str],
    *,
    segmented: bool = False,
    lines: bool = False,
    field: str = "text",
    encoding: str = "utf-8",
) -> Perplexity:
    """Write for each line or record its log10 probability, its number of words, and the number that are unknown."""
    texts = read_texts(paths, field=field, encoding=encoding, unwrap=not (segmented or lines))
    total = Perplexity()
    for scores, sentences in score_texts(LanguageModel.load(model_path), texts, segmented=segmented, lines=lines):
        rows = chain.from_iterable(zip(*(column.tolist() for column in scores), strict=True))
        output.write("%.6f\t%d\t%d\n" * len(scores.words) % tuple(rows))
        total.log_prob += float(scores.log_probs.sum())
        total.sentences += sentences
        total.words += int(scores.words.sum())
        total.unknown += int(scores.unknown.sum())
    return total


def _score_segmented(model: LanguageModel, texts: list[str]) -> tuple[Scores, np.ndarray]:
    if not any("\n" in text for text in texts):
        return model.score_block(texts), np.arange(len(texts) + 1)
    sentences = [text.removesuffix("\n").split("\n") for text in texts]
    return model.score_block(list(chain.from_iterable(sentences))), np.cumsum([0, *map(len, sentences)])


def _raw_scorer(model: LanguageModel, lines: bool) -> _Scorer:
    # Imported here, so that segmented text is spared the segmenter's time and memory.
    from native.text.sentences import SENTENCES, WHOLE_LINES
    from reducer.text.analysis import analyse
    from reducer.text.matching import Vocabulary

    vocabulary = Vocabulary(model)

    def score(texts: list[str]) -> tuple[Scores, np.ndarray]:
        batch = analyse(texts, WHOLE_LINES if lines else SENTENCES)
        ids, starts = vocabulary.spell(batch)
        return model.score_ids(ids, starts[batch.bounds[1:]]), batch.text_sentences

    return score
