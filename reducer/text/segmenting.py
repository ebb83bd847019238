"""Segmented text: a sentence per line, with the syllables of a word joined by underscores."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from native.corpus.lines import Text
from native.text.kinds import TAGS
from native.text.sentences import SENTENCES, WHOLE_LINES
from native.text.words import write_segmented
from reducer.text.alphabet import fold_points, from_points, join_lines
from reducer.text.analysis import analyse, in_batches, tag_words
from reducer.text.tables import tables

_TAG_NAMES = np.array(TAGS).view(np.uint32).reshape(len(TAGS), -1)
_MOST_ADDED = _TAG_NAMES.shape[1] + 2  # to a word: a slash, a tag and a space
_LOOSE_SPACE = re.compile(r" (?:(?=[,.;:!?)”](?: |$))|(?<=[(“] ))")


def segment(texts: Sequence[str], *, tags: bool = False, lines: bool = False) -> list[str]:
    """For each text, its sentences, each ended by a line break. With `lines`, a line is one sentence."""
    segmented: list[str] = []
    for some in in_batches(texts):
        batch = analyse(some, WHOLE_LINES if lines else SENTENCES)
        out = np.empty(len(batch.points) + _MOST_ADDED * len(batch.words.key), np.uint32)
        ends = np.zeros(len(batch.bounds), np.int64)
        labels = tag_words(batch) if tags else np.empty(0, np.uint8)
        typed = np.where(batch.points == ord(" "), batch.points, batch.typed)
        write_segmented(typed, tables().alphabet.kind, batch.words, batch.bounds, labels, _TAG_NAMES, out, ends)
        written = from_points(out[: ends[-1]])
        segmented += [written[start:end] for start, end in pairwise(ends[batch.text_sentences].tolist())]
    return segmented


def unsegment(text: str) -> str:
    """Segmented text much as it was typed."""
    return _LOOSE_SPACE.sub("", text.replace("_", " "))


def fold_lines(texts: Sequence[str]) -> Text:
    """Each text on one line, in NFC, with one tone placement and no hidden characters."""
    alphabet, lines = tables().alphabet, [text.replace("\r", " ").replace("\n", " ") for text in texts]
    letters, kinds, _, _ = fold_points(alphabet, join_lines(lines))
    return Text(letters, kinds, alphabet.lower)


def folded(texts: Sequence[str]) -> list[str]:
    """Each text as a pointer network is trained on it: as `fold_lines` spells it, and in lower case."""
    return [line.strip() for line in from_points(fold_lines(texts).letters).lower().split("\n")[: len(texts)]]
