"""Sentences with reference reductions, as the words that each reduction keeps."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any

import numpy as np

from native.text import kinds
from native.text.sentences import WHOLE_TEXTS
from reducer.text.analysis import Batch, analyse

# The two label sets disagree in style, so the networks have a head for their difference, with these weights.
VCC_STYLE, SPANS_STYLE, OWN_STYLE = -0.5, 0.5, 0.1
REFERENCE = "R"  # the mark of a reduction that was written, not judged
_LEAST_MATCHED = 0.85
_MARK = re.compile(r"\{([123]) |\}")


@dataclass(frozen=True)
class Example:
    text: str
    kept: np.ndarray  # [reduction, word]
    style: float
    marks: str  # for each reduction: S, F, a digit, or REFERENCE


def parse_marked(marked: str) -> tuple[str, str]:
    """A sentence marked like `a {1 b {2 c}}` as its text and, per character, the level at which it goes (0: never)."""
    text, levels, open_levels, at = "", "", ["0"], 0
    for mark in _MARK.finditer(marked):
        text += marked[at : mark.start()]
        levels += open_levels[-1] * (mark.start() - at)
        if mark[1]:
            open_levels.append(min(mark[1], open_levels[-1]) if len(open_levels) > 1 else mark[1])
        elif len(open_levels) > 1:
            open_levels.pop()
        else:
            raise ValueError(f"a span closes that was never opened: {marked}")
        at = mark.end()
    if len(open_levels) > 1:
        raise ValueError(f"a span is never closed: {marked}")
    return text + marked[at:], levels + "0" * (len(marked) - at)


def from_levels(texts: Sequence[str], levels: Sequence[str]) -> list[Example]:
    """A word stays as long as any of its syllables does, which mends labels that trim a compound."""
    batch = analyse(texts, WHOLE_TEXTS)
    lifetime = np.frombuffer("0".join(levels).replace(" ", "0").replace("0", "4").encode(), np.uint8) - ord("0")
    lasts = np.maximum.reduceat(lifetime[batch.tokens.start], batch.word_tokens[:-1])
    return [
        _example(batch, number, np.array([lasts[first:end] > level for level in (1, 2, 3)]), SPANS_STYLE)
        for number, (first, end) in enumerate(pairwise(batch.bounds[batch.text_sentences]))
        if end > first
    ]


def from_pairs(texts: Sequence[str], reductions: Sequence[Sequence[str]], style: float) -> list[Example]:
    """Reductions that are not mostly deletions of their sentence are left out, as are sentences left with none."""
    batch = analyse(texts, WHOLE_TEXTS)
    shorter = analyse([reduced for several in reductions for reduced in several], WHOLE_TEXTS)
    spans = pairwise(shorter.word_tokens[shorter.bounds[shorter.text_sentences]])
    examples = []
    for number, (first, end) in enumerate(pairwise(batch.bounds[batch.text_sentences])):
        starts = batch.word_tokens[first : end + 1]
        source = batch.typed_keys[starts[0] : starts[-1]].tolist()
        masks = []
        for _, (start, stop) in zip(reductions[number], spans, strict=False):
            matched = np.zeros(len(source), np.bool_)
            matcher = SequenceMatcher(None, source, shorter.typed_keys[start:stop].tolist(), autojunk=False)
            for at, _, size in matcher.get_matching_blocks():
                matched[at : at + size] = True
            syllables = (shorter.tokens.shape[start:stop] < kinds.COMMA).sum()
            found = (matched & (batch.tokens.shape[starts[0] : starts[-1]] < kinds.COMMA)).sum()
            if syllables and found >= _LEAST_MATCHED * syllables:
                masks.append(np.logical_or.reduceat(matched, starts[:-1] - starts[0]))
        if masks:
            examples.append(_example(batch, number, np.array(masks), style))
    return examples


def from_cuts(texts: Sequence[str], reductions: Sequence[Sequence[dict[str, Any]]]) -> list[Example]:
    """Judged reductions, each with its `mark` and the spans of its sentence that it `cuts`."""
    batch = analyse(texts, WHOLE_TEXTS)
    examples = []
    for number, (first, end) in enumerate(pairwise(batch.bounds[batch.text_sentences])):
        starts = batch.words.start[first:end] - batch.text_starts[number]
        edges = (np.ravel(each["cuts"]) for each in reductions[number])
        kept = np.array([edge.searchsorted(starts, "right") % 2 == 0 for edge in edges])
        examples.append(Example(texts[number], kept, OWN_STYLE, "".join(each["mark"] for each in reductions[number])))
    return examples


def plain_words(batch: Batch) -> list[list[str]]:
    """Each sentence's words in NFC."""
    words = [" ".join(unicodedata.normalize("NFC", word).split()) for word in batch.spellings(restored=True)]
    return [words[first:end] for first, end in pairwise(batch.bounds)]


def _example(batch: Batch, number: int, kept: np.ndarray, style: float) -> Example:
    """Punctuation follows the search's rules: the last stop stays, and quotation marks go with their words."""
    first = batch.bounds[batch.text_sentences[number]]
    shapes = batch.words.shape[first : first + kept.shape[1]]
    kept[:, -1] |= shapes[-1] == kinds.STOP
    opened = []
    for at, shape in enumerate(shapes):
        if shape == kinds.OPEN_QUOTE:
            opened.append(at)
        elif shape == kinds.CLOSE_QUOTE and opened:
            start = opened.pop()
            kept[:, start] = kept[:, at] = kept[:, start + 1 : at].any(axis=1)
    return Example(batch.texts[number], kept, style, REFERENCE * len(kept))
