"""From the words that are kept to results, cut from the user's own characters."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import numpy as np

from native.text.kinds import ELLIPSIS, STOP, SYMBOL
from native.text.rebuilding import drop_last_commas, drop_second_stops, kept_spans, rebuild, unquote
from reducer.result import RISK_STEPS, STATUSES, BatchSentences, Result
from reducer.text.alphabet import from_points, is_line_break
from reducer.text.analysis import Batch
from reducer.text.runs import sum_runs
from reducer.text.tables import tables


class Selection(NamedTuple):
    kept: np.ndarray  # for each word
    status: np.ndarray  # for each sentence, an index into STATUSES
    methods: Sequence[str]  # for each sentence, the one that reduced it
    doubts: Any = None  # a DOUBT for each sentence, or a function that works them out
    alternatives: Sequence["Selection"] = ()


class Written(NamedTuple):
    text: str  # every reduced text, end to end
    ends: np.ndarray  # each one's start, then the end
    places: np.ndarray  # where each kept word starts


def tidied(batch: Batch, kept: np.ndarray, *, keep_quotes: bool = False) -> np.ndarray:
    """Without the punctuation that the cuts have left wrong."""
    words, bounds, kept = batch.words, batch.bounds, kept.copy()
    drop_last_commas(words, bounds, kept)
    if not keep_quotes:
        chosen = kept.copy()
        unquote(words, bounds[batch.text_sentences], kept, np.empty(len(kept), np.int64))
        for mark in np.flatnonzero(chosen[1:-1] & ~kept[1:-1]) + 1:
            # A mark that was typed in place of a space is all that parts its two words.
            touches = words.end[mark - 1] == words.start[mark] and words.end[mark] == words.start[mark + 1]
            kept[mark] = touches and all(kept[at] and words.shape[at] < SYMBOL for at in (mark - 1, mark + 1))
    drop_second_stops(batch.points, words, bounds, kept)
    return kept


def parting_stops(batch: Batch) -> np.ndarray:
    """For each word, whether it is the stop without which its sentence would run into the next on the line."""
    words, firsts, stops = batch.words, batch.bounds[1:-1], np.zeros(len(batch.words.key), np.bool_)
    if not len(firsts):
        return stops
    breaks = np.flatnonzero(is_line_break(batch.points))
    firsts = firsts[breaks.searchsorted(words.end[firsts - 1]) == breaks.searchsorted(words.start[firsts])]
    marks = np.flatnonzero((words.shape == STOP) | (words.shape == ELLIPSIS))
    stops[marks[marks.searchsorted(firsts) - 1]] = True
    return stops


def write(batch: Batch, kept: np.ndarray) -> Written:
    out, places = np.empty(len(batch.points) + len(kept), np.uint32), np.empty(len(kept), np.int64)
    ends, layout = np.zeros(len(batch.text_starts), np.int64), (batch.bounds, batch.text_starts, batch.text_sentences)
    rebuild(batch.typed, tables().alphabet, batch.words, *layout, kept, out, places, ends)
    return Written(from_points(out[: ends[-1]]), ends, places)


def build_results(batch: Batch, selection: Selection) -> list[Result]:
    words, bounds, kept, methods = batch.words, batch.bounds, selection.kept, selection.methods
    written = write(batch, kept)
    texts = [written.text[start:end] for start, end in pairwise(written.ends.tolist())]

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
    risks = partial(_risks, selection.doubts, words.start.copy(), words.end.copy(), origins)
    columns = np.array(numbers), spans[:, : span_ends[-1]].copy(), span_ends, statuses, methods
    sentences = BatchSentences(*columns, risks if callable(selection.doubts) else risks())
    owned = batch.text_sentences.tolist()
    results = list(map(Result, texts, repeat(sentences), owned, owned[1:]))
    for alternative in selection.alternatives:
        for result, other in zip(results, build_results(batch, alternative), strict=True):
            if other.text != result.text:
                result.others += (other,)
    return results


def risk_steps(hazards: np.ndarray) -> np.ndarray:
    """Rounded up, so that no risk over a limit reads as at it."""
    return np.ceil(-RISK_STEPS * np.expm1(-hazards))


def _risks(doubts: Any, starts: np.ndarray, ends: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """The columns of `BatchSentences.risks`."""
    doubts = doubts() if callable(doubts) else doubts
    first, end, of_meaning = doubts["first"], doubts["end"], 2 * doubts["grammar"] < doubts["worst"]
    risks = risk_steps(doubts["hazard"])
    return np.array(
        [risks, starts[first] - origins, ends[end - 1] - origins, (end > first) * (1 + of_meaning)], np.int64
    )
