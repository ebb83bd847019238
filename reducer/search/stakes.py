"""What keeping each piece gains or risks, and which it stays only with, at the length that is asked for.

A few words make a summary, which picks from the whole text. More make a shorter article, which one fault spoils: it
keeps the top of each section together. The unit of value is a syllable shared with the lead.
"""

from typing import NamedTuple

import numpy as np

from reducer.articles.outline import find_parents
from reducer.task import Task
from reducer.text.runs import sum_runs

# From a summary to an article, by a limit in words or by a ratio. Each pair below is for the two.
_WORDS, _RATIOS = (60, 140), (0.1, 0.3)
_HAZARD = (12.0, 160.0)  # the cost of a unit
_LEANING = (0.9, 0.4)  # a piece that is more likely than this to lean on the one before stays only with it
_ASIDE = (0.1, 0.4)  # the hazard of keeping one
_IN_THE_WAY = 0.25  # what is left of that where the story depends on it
_WORD, _AT_THE_TOP = 0.05, (0.0, 0.25)  # any word is worth a little
_ROOM = (0.0, 50.0)  # the gain in using all of it
_FIRST = (2.5, 100.0)
_GAP = (0.0, 30.0)  # the cost of one before a piece that surely leans
_SENTENCE = 0.5  # the cost of one more piece
_POINTED_AT, _NEEDED = 200.0, 1e6  # the gains in what a required piece points to, and in that piece
_IN_A_LINE = 10.0  # under a ratio, which a line that loses a sentence would miss by much


class Stakes(NamedTuple):
    hazard: np.ndarray  # the cost of a unit of it
    word: np.ndarray  # the gain in each word, beside its worth
    gains: np.ndarray  # in keeping it at all
    parents: np.ndarray  # the earlier piece that it stays only with, or -1
    tied: np.ndarray  # whether its parent cannot stay without it either
    needed: np.ndarray


def find_stakes(task: Task, offered: np.ndarray) -> Stakes:
    outline, counts, is_heading = task.outline, np.diff(task.groups), task.is_heading
    words = np.maximum(task.limits / task.word_length, 1)
    care = np.interp(words, _WORDS, (0, 1))
    if task.budget.ratio is not None:
        care = np.maximum(care, np.interp(task.asked, _RATIOS, (0, 1)))
    pairs = _HAZARD, _LEANING, _GAP, _ASIDE, _ROOM, _AT_THE_TOP, _FIRST
    hazard, leaning, gap, aside, room, top, first = (np.interp(care, (0, 1), pair).repeat(counts) for pair in pairs)

    in_story = np.flatnonzero(offered & ~task.is_uncut & (outline.aside < 0.5))
    leads = in_story[np.unique(task.groups.searchsorted(in_story, "right"), return_index=True)[1]]
    follows = np.roll(is_heading, 1) & (outline.before >= 0)
    before = np.where(follows & (outline.leaning == 1), outline.before[outline.before], outline.before)
    risk = np.where((follows & (outline.leaning < 1)) | is_heading | (before < 0), 0, outline.leaning)
    promised = task.is_promised
    risk[leads] = risk[promised] = 0
    bound = (risk > leaning) | (outline.tied & ~is_heading)
    parents = find_parents(np.where(bound, before, -1), [*outline.links, *task.needs])
    is_settled = is_heading & (task.gains != 0)  # it stays or goes by the layout alone
    parents[is_settled | is_settled[parents] | ~offered[parents]] = -1

    is_top = _at_the_top(task, outline.opens | (is_heading & ~np.roll(is_heading, 1)))
    gaps = gap * risk * ~bound
    aside[parents[(parents >= 0) & (outline.aside < 0.5)]] *= _IN_THE_WAY
    gains = task.gains - gaps - hazard * aside * outline.aside * ~is_heading - _SENTENCE
    np.add.at(gains, before, gaps * is_top)  # there the piece before it closes the gap
    gains[leads] += first[leads]
    gains += _IN_A_LINE * (task.budget.per == "line" and task.budget.ratio is not None)
    needed = offered & ((sum_runs(task.wanted, task.bounds) > 0) | (task.gains == np.inf))
    needed[leads] |= task.budget.per == "document" and task.budget.ratio is not None  # which may be passed
    gains[parents[needed & (parents >= 0)]] += _POINTED_AT
    gains[needed], parents[needed] = _NEEDED, -1
    tied = (promised | ((outline.tied | follows) & (parents == np.arange(len(parents)) - 1))) & (parents >= 0)
    return Stakes(hazard, _WORD + room / words.repeat(counts) + top * is_top, gains, parents, tied, needed)


def _at_the_top(task: Task, opens: np.ndarray) -> np.ndarray:
    """The pieces that would stay if each section were cut from the bottom."""
    opens[task.groups[:-1][np.diff(task.groups) > 0]] = True
    sizes = task.wholes * (task.outline.aside < 0.5)
    bounds, before = np.append(np.flatnonzero(opens), len(opens)), sizes.cumsum() - sizes
    shares = (task.limits / np.maximum(sum_runs(sizes, task.groups), 1)).repeat(np.diff(task.groups))
    sections = opens.cumsum() - 1
    return before - before[bounds[sections]] < shares * sum_runs(sizes, bounds)[sections]
