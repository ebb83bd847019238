"""All that the choice among a text's sentences needs to know, whatever the length."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from native.text import kinds
from reducer.articles.features import Articles
from reducer.articles.references import find_quotations, find_short_names, points_back
from reducer.articles.worth import Worth
from reducer.text.analysis import Batch
from reducer.text.composing import composed
from reducer.text.runs import sum_runs

CREDIT = re.compile(r"(?:^\W*|[(\-–] ?)(?:Ảnh|Hình|Nguồn|Video|Clip|Đồ họa|Xem thêm|Đọc thêm)(?: minh h\w+| ?:)")
# What is left of the worth of a caption, or of a sentence without a verb.
_ASIDE = 0.3
# The cost of cutting a name that later sentences shorten, and each word of a quotation.
_INTRODUCTION, _QUOTED = 5.0, 0.5


class Outline(NamedTuple):
    worth: np.ndarray  # of each word
    firmness: np.ndarray  # what else it costs to cut a word from a sentence that stays
    parents: np.ndarray  # for each piece, the earlier one that it stays only with, or -1
    tied: np.ndarray  # for each piece, whether its parent cannot stay without it either


def find_outline(batch: Batch, bounds: np.ndarray, groups: np.ndarray, needs: Iterable[tuple[int, int]]) -> Outline:
    """`bounds` has each piece's first word, and `groups` each group's first piece. `needs` has further pairs of a
    piece and an earlier one that it cannot do without.
    """
    several, sentence_pieces = np.flatnonzero(np.diff(groups) > 1), bounds.searchsorted(batch.bounds)
    firsts, ends = (sentence_pieces.searchsorted(groups[several + side]) for side in (0, 1))
    articles = Articles(batch, firsts, ends)
    worth, firmness = np.zeros((2, len(batch.words.key)), np.float32)
    tied, leans = np.zeros((2, len(bounds) - 1), np.bool_)

    def pieces_of(words: np.ndarray) -> list[int]:
        return (bounds.searchsorted(words, "right") - 1).tolist()

    texts, opens = list(map(batch.sentence, articles.sentences.tolist())), sentence_pieces[articles.sentences]
    is_credit = np.array([bool(CREDIT.search(composed(text))) for text in texts], np.bool_)
    is_aside = is_credit | (sum_runs(batch.is_predicate, batch.bounds)[articles.sentences] == 0)
    worth[articles.words] = Worth.bundled().of(articles) * np.where(is_aside, _ASIDE, 1)[articles.sentence]

    leans[:] = True  # the later pieces of a long sentence
    leans[opens] = is_credit | list(map(points_back, texts))
    tied[opens[1:]] = [text.endswith(":") for text in texts[:-1]]
    for opening, closing in find_quotations(articles):
        first, last = pieces_of(np.array([opening, closing]))
        tied[first + 1 : last + 1], firmness[opening : closing + 1] = True, _QUOTED
        # Its speaker is named before it.
        leans[first] |= (
            opening == bounds[first] and (batch.words.shape[closing : bounds[last + 1]] >= kinds.COMMA).all()
        )
    leans[groups[:-1][np.diff(groups) > 0]] = False
    tied[groups[:-1][np.diff(groups) > 0]] = False

    short, full = (articles.words[each] for each in find_short_names(articles))
    firmness[full] = _INTRODUCTION
    parents = np.where(leans | tied, np.arange(len(tied)) - 1, -1).tolist()
    for piece, earlier in (*zip(pieces_of(short), pieces_of(full), strict=True), *needs):
        _link(parents, piece, earlier)
    return Outline(worth, firmness, np.array(parents, np.int64), tied)


def _link(parents: list[int], piece: int, earlier: int) -> None:
    """A piece has one parent, so the lines of all that it needs are merged into one."""
    while piece != earlier and earlier >= 0:
        if parents[piece] < earlier:
            parents[piece], earlier = earlier, parents[piece]
        piece = parents[piece]
