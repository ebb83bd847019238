"""ROUGE-1, -2 and -L (Lin 2004) over lower-cased syllables, with bootstrap intervals."""

from collections.abc import Iterable, Sequence
from functools import partial
from importlib.metadata import version
from itertools import chain
from typing import Any

import numpy as np

from lm.base.lines import in_groups
from lm.base.threads import map_in_order, usable_cores
from lm.errors import InputError
from native.corpus.rouge import count_shared, read_syllables
from reducer.evaluation.systems import Row
from reducer.text.segmenting import fold_lines
from reducer.text.tables import tables

METRICS = ("rouge1", "rouge2", "rougeL")
MAX_SYLLABLES = 20_000  # in one text, since ROUGE-L is quadratic
_ROWS_AT_ONCE = 1000
_F = 2  # after precision and recall


def evaluate(
    rows: Iterable[Row], names: Sequence[str], *, resamples: int = 1000, seed: int = 0
) -> list[dict[str, Any]]:
    """For each system, its mean scores from 0 to 1. Of several references, a metric takes the one with the best F."""
    tables()  # once, before the threads ask for them
    batches = enumerate(in_groups(map(partial(_checked, len(names)), rows), _ROWS_AT_ONCE))
    scored = list(map_in_order(_score, batches, min(usable_cores(), 4)))
    if not scored:
        raise InputError("there is no sentence to score")
    scores, lengths, references = (np.concatenate(column) for column in zip(*scored, strict=True))
    means, (source, *outputs) = scores.mean(0), lengths.sum(0).tolist()
    intervals = _intervals(scores[..., _F], resamples, seed) if resamples else None
    count = references.max() if references.min() == references.max() else f"{references.min()}-{references.max()}"
    settings = f"refs:{count}|multi:best-f|tok:syllable|case:lower|fold:nfc+tone|resamples:{resamples}|seed:{seed}"
    return [
        {
            "system": name,
            **{
                metric: dict(zip("prf", means[system, place].tolist(), strict=True))
                | {"f_interval": None if intervals is None else intervals[:, system, place].tolist()}
                for place, metric in enumerate(METRICS)
            },
            "syllables": outputs[system] / len(scores),
            "compression": outputs[system] / source if source else None,
            "sentences": len(scores),
            "signature": f"{settings}|version:{version('reduce')}",
        }
        for system, name in enumerate(names)
    ]


def _checked(systems: int, row: Row) -> Row:
    if isinstance(row.outputs, str) or isinstance(row.references, str) or len(row.outputs) != systems:
        raise InputError(f"a row needs a list of {systems} output(s), one for each name, and a list of references")
    return row


def _score(batch: tuple[int, list[Row]]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Scores [row, system, metric, P R F], syllables [row, the source and each system], and each row's references."""
    number, rows = batch
    texts = [(row.source, *row.outputs, *(row.references or [""])) for row in rows]
    starts = np.cumsum([0, *map(len, texts)])
    lines = fold_lines(list(chain.from_iterable(texts)))
    keys, bounds = np.empty(len(lines.letters), np.uint64), np.zeros(starts[-1] + 1, np.int64)
    read_syllables(lines, keys, bounds)
    sizes, systems = np.diff(bounds), len(rows[0].outputs)
    if sizes.max() > MAX_SYLLABLES:
        line = number * _ROWS_AT_ONCE + starts.searchsorted(sizes.argmax(), "right")
        raise InputError(f"line {line}: {sizes.max():,} syllables, past the limit of {MAX_SYLLABLES:,} for one text")

    # A row with fewer references than others repeats its last, which changes no maximum.
    firsts, counts = starts[:-1, None, None], np.diff(starts) - 1 - systems
    choices = np.minimum(np.arange(counts.max()), counts[:, None, None] - 1)
    outputs, references = np.broadcast_arrays(firsts + 1 + np.arange(systems)[:, None], firsts + 1 + systems + choices)
    shared = np.empty((*outputs.shape, len(METRICS)), np.int64)
    count_shared(keys, bounds, outputs.flatten(), references.flatten(), shared.reshape(-1, len(METRICS)))
    precision, recall = (shared / np.maximum(sizes[side][..., None] - [0, 1, 0], 1) for side in (outputs, references))
    f = 2 * precision * recall / np.maximum(precision + recall, 1e-300)
    best = np.take_along_axis(np.stack([precision, recall, f], -1), f.argmax(2)[:, :, None, :, None], 2)[:, :, 0]
    return best, sizes[starts[:-1, None] + np.arange(1 + systems)], counts


def _intervals(scores: np.ndarray, resamples: int, seed: int) -> np.ndarray:
    """The middle 95% of the means over resampled sentences. Every system gets the same samples."""
    random, count = np.random.default_rng(seed), len(scores)
    columns = scores.reshape(count, -1).astype(np.float32)
    weights = (np.bincount(random.integers(count, size=count), minlength=count) for _ in range(resamples))
    means = [times.astype(np.float32) @ columns / count for times in weights]
    return np.percentile(means, [2.5, 97.5], axis=0).reshape(2, *scores.shape[1:])
