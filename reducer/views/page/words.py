"""What the page needs to know of some words to write any choice of them. `words.js` reads it."""

import base64
from collections.abc import Callable, Iterable

import numpy as np

from native.hashing import BASE
from native.text import kinds
from reducer.prose.spans import Prose
from reducer.text.analysis import Batch
from reducer.text.tables import tables
from reducer.views.page import Data


def describe(batch: Batch, significance: np.ndarray) -> Data:
    words = batch.words
    return {
        "text": batch.joined,
        "textStarts": batch.text_starts.tolist(),
        "textSentences": batch.text_sentences.tolist(),
        "bounds": batch.bounds.tolist(),
        "spans": as_steps(words.start, words.end),
        "shapes": words.shape.tolist(),
        "capitals": _capitals(batch).tolist(),
        "topics": np.where(batch.is_topic, np.rint(1000 * significance) + 1, 0).astype(np.int64).tolist(),
    }


def as_steps(starts: np.ndarray, ends: np.ndarray) -> list[int]:
    """Each start and end, less the one before, which takes few digits."""
    return np.diff(np.stack((starts, ends), 1).ravel(), prepend=0).tolist()


def as_bits(kept: np.ndarray) -> str:
    return base64.b64encode(np.packbits(kept).tobytes()).decode()


def in_spans(places: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For each place, whether it is in one of the spans, which are in order."""
    return places < np.append(ends, -1)[starts.searchsorted(places, "right") - 1]


def describe_run(at: int, source: str, prose: Prose, as_written: Callable[[str], str] = str) -> Data:
    spans: Iterable[Data] = (
        {"place": place, "kind": kind, "raw": as_written(source[start:end]), "shown": shown, "pair": pair}
        | {"start": start, "end": end}
        for place, (kind, start, end, shown, pair, *_) in prose.spans
    )
    return {"at": at, "size": len(prose.text), "spans": list(spans)}


def _capitals(batch: Batch) -> np.ndarray:
    """For each word, the letter that it starts with once a cut has made it its sentence's first, or 0 for its own."""
    words, firsts, sizes, upper = batch.words, batch.bounds[:-1], np.diff(batch.bounds), tables().alphabet.upper
    initials = batch.typed[words.start]
    capitals = np.where(initials < len(upper), upper.take(initials, mode="clip"), 0)
    spoken = np.append(np.flatnonzero(words.shape < kinds.SYMBOL), len(initials))
    leads = np.minimum(spoken[spoken.searchsorted(firsts)], firsts + sizes - 1)
    wanted = ((words.shape != kinds.LOWER) | (capitals == initials))[leads].repeat(sizes)
    wanted[leads] = False
    return capitals * (wanted & (words.shape <= kinds.TITLE) & ((words.cased == words.key) | (words.power != BASE)))
