"""From the words that are kept to results, cut from the user's own characters."""

from collections.abc import Sequence
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from native.text.rebuilding import drop_last_commas, drop_second_stops, kept_spans, rebuild, unquote
from reducer.result import STATUSES, BatchSentences, Result
from reducer.text.alphabet import from_points
from reducer.text.analysis import Batch, sum_runs
from reducer.text.tables import tables


class Selection(NamedTuple):
    kept: np.ndarray  # for each word
    status: np.ndarray  # for each sentence, an index into STATUSES


def build_results(
    batch: Batch, selection: Selection, methods: Sequence[str], *, keep_quotes: bool = False
) -> list[Result]:
    """`methods` names the one that reduced each sentence."""
    words, bounds, kept = batch.words, batch.bounds, selection.kept.copy()
    drop_last_commas(words, bounds, kept)
    if not keep_quotes:
        unquote(words, bounds[batch.text_sentences], kept, np.empty(len(kept), np.int64))
    drop_second_stops(batch.points, words, bounds, kept)
    out = np.empty(len(batch.points) + len(kept), np.uint32)
    text_ends = np.zeros(len(batch.text_starts), np.int64)
    rebuild(
        batch.points, tables().alphabet, words, bounds, batch.text_starts, batch.text_sentences, kept, out, text_ends
    )
    written = from_points(out[: text_ends[-1]])
    texts = [written[start:end] for start, end in pairwise(text_ends.tolist())]

    origins = batch.text_starts[batch.sentence_texts]
    spans, span_ends = np.empty((2, len(kept)), np.int64), np.zeros(len(bounds), np.int64)
    kept_spans(words, bounds, kept, origins, spans, span_ends)
    numbers = (
        words.start[bounds[:-1]] - origins,
        words.end[bounds[1:] - 1] - origins,
        sum_runs(batch.is_topic, bounds),
        sum_runs(batch.is_topic & kept, bounds),
    )
    statuses = [STATUSES[status] for status in selection.status.tolist()]
    sentences = BatchSentences(np.array(numbers), spans[:, : span_ends[-1]].copy(), span_ends, statuses, methods)
    owned = batch.text_sentences.tolist()
    return list(map(Result, texts, repeat(sentences), owned, owned[1:]))
