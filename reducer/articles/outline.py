"""All that the choice among a text's sentences needs to know, whatever the length."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from native.text import kinds
from reducer.articles.features import Articles, number_kinds
from reducer.articles.references import TITLES
from reducer.articles.roles import ASIDE, CREDIT, LEANS, STANDS, Roles
from reducer.articles.worth import Worth, find_freshness
from reducer.text.analysis import Batch
from reducer.text.runs import indices_of_runs
from reducer.text.tables import keys_of
from reducer.text.wrapping import is_closed

# The hazards of cutting a name that later sentences shorten, each word of a quotation or of a sentence that was
# split wrongly, and each word of one that the next points back at.
_INTRODUCTION, _QUOTED, _POINTED_AT = 0.4, 2.0, 0.005
_DATE, _OPENING = 0.08, 4  # of cutting a number from a later sentence's first words, which moves it in time
_PHRASE = 7  # words with their marks: a quotation this short is a term, which may go as a whole
# To lose a short lead is worse than to keep a caption, so its chance of being one is raised to this power.
_DOUBT = 4
_TELLS = re.compile(r" (?:vừa|đã|sẽ|đang|là|cho biết) ")
_GOES_ON = re.compile(r"\W*[^\W\d]|\( ?\d")
_CALLS_FOR_MORE = re.compile(
    r"[:?]$|như sau\b|(?:sau|dưới) đây\W*$|(?:thành|có|gồm) (?:hai|ba|bốn|[2-5])(?: \w+){1,2} ?\.$"
)


class Outline(NamedTuple):
    worth: np.ndarray  # of each word
    firmness: np.ndarray  # the hazard of cutting it from a sentence that stays
    # The rest is for each piece.
    substance: np.ndarray  # from 0 for a repeat to 1
    aside: np.ndarray  # the chance that it is a caption, a byline or the like
    leaning: np.ndarray  # the chance that it cannot follow a gap
    before: np.ndarray  # the piece that it would lean on, or -1
    tied: np.ndarray  # whether that one cannot stay without it either
    opens: np.ndarray  # whether an article starts with it
    links: list[tuple[int, int]]  # a piece, and an earlier one that it cannot do without


def find_outline(
    batch: Batch, bounds: np.ndarray, groups: np.ndarray, quotations: np.ndarray, is_marked: np.ndarray
) -> Outline:
    """`bounds` has each piece's first word, and `groups` each group's first piece. Where the layout is marked, no
    aside is guessed.
    """
    several, sentence_pieces = np.flatnonzero(np.diff(groups) > 1), bounds.searchsorted(batch.bounds)
    articles = Articles(batch, *(sentence_pieces.searchsorted(groups[several + side]) for side in (0, 1)))
    own, texts, count = sentence_pieces[articles.sentences], articles.spelt, len(bounds) - 1
    worth, firmness = np.zeros((2, len(batch.words.key)), np.float32)
    (substance, leaning), aside, (tied, opens) = np.ones((2, count)), np.zeros(count), np.zeros((2, count), np.bool_)

    def pieces_of(words: np.ndarray) -> np.ndarray:
        return bounds.searchsorted(words, "right") - 1

    roles, is_last = Roles.bundled().chances(articles), np.diff(articles.texts, append=-1) != 0
    leads_nowhere = is_last & (batch.words.shape[batch.bounds[articles.sentences + 1] - 1] == kinds.COLON)
    is_credit = np.array([bool(CREDIT.search(text)) for text in texts], np.bool_) | leads_nowhere
    doubt = np.where(list(map(_may_be_told, texts, [*texts[1:], ""])), _DOUBT, 1)
    aside[own] = np.where(is_credit, 1, roles[ASIDE] ** doubt * ~is_marked[own])
    leaning[own] = np.where(articles.points_back, 1, roles[LEANS] / (roles[LEANS] + roles[STANDS] + 1e-9))
    opens[own] = articles.places == 0
    is_pointed_at = np.roll(articles.points_back & (articles.places > 0), -1)
    firmness[articles.words] = _POINTED_AT * is_pointed_at[articles.sentence]

    split = own[1:][np.array(list(map(_was_split, texts, texts[1:])), np.bool_) & ~is_last[:-1]]
    split = split[~is_marked[split]]
    tied[own[1:]] = [bool(_CALLS_FOR_MORE.search(text)) for text in texts[:-1]]
    tied[own[1:]] |= np.array([text[-1] in ",;" for text in texts[:-1]], np.bool_) & ~is_marked[own[1:]]
    tied &= aside < 0.5
    tied[split], aside[split] = True, aside[split - 1]
    firmness[indices_of_runs(bounds[split - 1], bounds[split + 1] - bounds[split - 1])] = _QUOTED
    for (opening, closing), (first, last) in zip(quotations.tolist(), pieces_of(quotations).tolist(), strict=True):
        tied[first + 1 : last + 1] = True
        aside[first : last + 1] *= first == last
        if closing - opening >= _PHRASE or first < last:
            firmness[opening : closing + 1] = _QUOTED
        if opening == bounds[first] and (batch.words.shape[closing : bounds[last + 1]] >= kinds.COMMA).all():
            leaning[first] = 1  # its speaker is named before it

    substance[own] = find_freshness(articles, aside[own] > 0.5)
    worth[articles.words] = Worth.bundled().of(articles, roles)
    short, full = (articles.words[each] for each in _find_short_names(articles, aside[own] > 0.5))
    firmness[full] = _INTRODUCTION
    is_date = (batch.words.shape[articles.words] == kinds.NUMBER) & (articles.word_places < _OPENING)
    firmness[articles.words[is_date & (articles.places[articles.sentence] > 0)]] += _DATE

    # The story runs past its asides and repeats.
    places, starts = np.arange(count), groups[:-1].repeat(np.diff(groups))
    in_story = (aside < 0.5) & (substance > 0.3)
    before = np.where(tied, places - 1, np.append(-1, np.maximum.accumulate(np.where(in_story, places, -1)))[:-1])
    before[before < starts] = -1
    links = zip(pieces_of(short).tolist(), pieces_of(full).tolist(), strict=True)
    return Outline(worth, firmness, substance, aside, leaning, before, tied & (before >= 0), opens, list(links))


def find_parents(leant_on: np.ndarray, links: Iterable[tuple[int, int]]) -> np.ndarray:
    """A piece has one parent, so the lines of all that it needs are merged into one."""
    parents = leant_on.tolist()
    for piece, earlier in links:
        while piece != earlier and earlier >= 0:
            if parents[piece] < earlier:
                parents[piece], earlier = earlier, parents[piece]
            piece = parents[piece]
    return np.array(parents, np.int64)


def _may_be_told(text: str, following: str) -> bool:
    """A caption has no tense, and is much shorter than the sentence under it."""
    return is_closed(text) and (bool(_TELLS.search(text)) or len(following) < 1.4 * len(text))


def _was_split(first: str, second: str) -> bool:
    """Whether two sentences are one, with an initial or a quoted question in it."""
    start = _GOES_ON.match(second)
    return bool(start and not start[0][-1].isupper() and not first[0].islower())


def _find_short_names(articles: Articles, is_aside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each word that stands for a name given before, and the last word of that. Both index `articles.words`."""
    batch, words, sentence, is_name = articles.batch, articles.words, articles.sentence, articles.is_name
    goes_on = is_name & np.roll(is_name, 1) & (articles.word_places > 0) & (np.diff(words, prepend=-2) == 1)
    ends = np.flatnonzero(is_name & ~np.roll(goes_on, -1))
    titled = np.isin(batch.words.key[words[ends] - 1], keys_of(TITLES.split("|"))) & (articles.word_places[ends] > 0)
    in_full = goes_on[ends] | (articles.syllables[ends] > 1 + titled)
    in_full |= (batch.words.shape[words[ends] - 1] == kinds.OPEN) & (words[ends] > 0)
    kind, firsts = number_kinds(batch.last_keys[words[ends]], articles.article[ends])
    # A caption is needed only if the story does not give the name itself.
    told = np.flatnonzero(~is_aside[sentence[ends]])[::-1]
    in_story = firsts.copy()
    in_story[kind[told]] = told
    first = np.where(in_full[in_story], in_story, firsts)[kind]
    short = ~in_full & (titled | in_full[first]) & (sentence[ends[first]] < sentence[ends])
    return ends[short], ends[first[short]]
