"""N-gram models on users' files: reading and segmenting text for `lm` to train on or to score."""

import math
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import IO, Any

import numpy as np

from lm.errors import InputError
from lm.files import StrPath
from lm.lexicon import RESERVED
from lm.lines import in_blocks
from lm.model import LanguageModel, Scores
from lm.threads import map_in_order, usable_cores
from lm.training.trainer import Summary, train
from lm.training.workspace import Progress
from reducer.corpus.reading import read_texts
from reducer.corpus.sources import STANDARD_STREAM

_BLOCK_CHARACTERS = 100_000
# The segmenter's peak, with so many threads, on the run that compiles it and builds its tables.
_SEGMENTER_BYTES, _SEGMENTERS_UNDER_A_CAP = 144 << 20, 4
_RESERVED = re.compile("|".join(RESERVED))
_SUSPECT_SHARE = 0.3  # of unknown words

# Scores the sentences of some texts, and says where each text's sentences start, and then where they end.
_Scorer = Callable[[list[str]], tuple[Scores, np.ndarray]]


def train_lm(
    paths: Sequence[StrPath],
    output: StrPath,
    *,
    segmented: bool = False,
    lines: bool = False,
    field: str = "text",
    encoding: str = "utf-8",
    vocabulary_file: StrPath | None = None,
    jobs: int | None = None,
    show_progress: bool = False,
    **options: Any,
) -> Summary:
    """Train on files of raw or `segmented` text. The other options are those of `lm.training.trainer.train`."""
    output = "/dev/stdout" if output == STANDARD_STREAM else output
    for path in filter(None, [*paths, vocabulary_file]):
        if options.get("prune") and str(path).isdigit() and not os.path.exists(path):
            raise InputError(f"{path}: no such file; the counts of --prune are joined by commas, as in --prune 0,0,1")
        if os.path.isfile(path) and os.path.isfile(output) and os.path.samefile(path, output):
            raise InputError(f"{output}: is also an input; choose another name for the model")
    texts: Iterable[str] = read_texts(paths, field=field, encoding=encoding, unwrap=not (segmented or lines))
    if not segmented:
        threads = jobs or usable_cores()
        if options.get("memory") is not None:
            threads = min(threads, _SEGMENTERS_UNDER_A_CAP)
        texts, options["source_bytes"] = _segmented(texts, lines, threads), _SEGMENTER_BYTES
    if vocabulary_file is not None:
        options["vocabulary"] = read_texts([vocabulary_file], encoding=encoding)
    with _progress_bar(show_progress) as progress:
        return train(texts, output, jobs=jobs, progress=progress, **options)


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


# The next two import the segmenter only when it is needed: segmented text is spared its time and memory.
def _raw_scorer(model: LanguageModel, lines: bool) -> _Scorer:
    from native.text.sentences import SENTENCES, WHOLE_LINES
    from reducer.text.analysis import analyse
    from reducer.text.matching import Vocabulary

    vocabulary = Vocabulary(model)

    def score(texts: list[str]) -> tuple[Scores, np.ndarray]:
        batch = analyse(texts, WHOLE_LINES if lines else SENTENCES)
        ids, starts = vocabulary.spell(batch)
        return model.score_ids(ids, starts[batch.bounds[1:]]), batch.text_sentences

    return score


def _segmented(texts: Iterable[str], lines: bool, threads: int) -> Iterator[str]:
    from reducer.text.segmenting import segment
    from reducer.text.tables import tables

    def segment_block(block: list[str]) -> str:
        # The segmenter would break reserved symbols into words. They go round it, for the trainer to count and skip.
        reserved = [f"{symbol} " for text in block for symbol in _RESERVED.findall(text)]
        cleaned = [unicodedata.normalize("NFC", _RESERVED.sub(" ", text)) for text in block]
        sentences = "".join(segment(cleaned, lines=lines))
        return sentences and "".join(reserved) + sentences

    tables()  # once, rather than in every thread
    yield from filter(None, map_in_order(segment_block, in_blocks(texts, _BLOCK_CHARACTERS), threads))


@contextmanager
def _progress_bar(wanted: bool) -> Iterator[Progress | None]:
    if not wanted:
        yield None
        return
    from tqdm import tqdm

    def show(stage: str, done: int, total: int | None) -> None:
        if stage != bar.desc:
            bar.set_description_str(stage, refresh=False)
            bar.reset(total or math.inf)
        bar.update(done - bar.n)

    with tqdm(unit="", unit_scale=True, miniters=1, leave=False) as bar:
        yield show
