"""Holding each slot, a stretch of text such as a subtitle's cue, to its own limit."""

import numpy as np

from native.search.lattice import requiring
from native.search.slots import SlotCosts, Slots, fill_slots
from native.search.viterbi import viterbi
from native.text import kinds
from reducer.scoring.scorer import Scores
from reducer.search.paths import lost_predicate, up_to
from reducer.task import Task

_EXCESS = 0.5  # the cost of each word past a slot's limit


def fit_slots(task: Task, scores: Scores, starts: np.ndarray, limits: np.ndarray, *, hard: bool) -> np.ndarray:
    """The words that are kept. A slot runs from one of `starts` to the next; a limit of -1 leaves it whole.

    A limit is passed where meeting it would make a doubtful sentence or, if it is `hard`, a broken one.
    """
    batch, unit, kept = task.batch, task.word_length, np.ones(len(task.lengths), np.bool_)
    slots, fixed = _place(task, starts, limits)
    overrun = scores.costs.broken if hard else scores.costs.cue_overrun
    costs = SlotCosts(scores.costs.slack / unit, overrun, _EXCESS / unit)
    lattice = requiring(scores.lattice(np.arange(len(task.wholes))), fixed)
    passages = task.bounds.searchsorted(batch.bounds[batch.text_sentences])
    fill_slots(lattice, passages, slots, costs, kept)
    if (bare := lost_predicate(task, kept)).any():
        # Each of these is tried again with the first predicate of its best reduction of any length.
        best, needed = np.zeros((2, len(kept)), np.bool_)
        viterbi(lattice, np.zeros_like(task.lengths), task.syllables, up_to(np.zeros_like(task.wholes)), best)
        choices = np.flatnonzero(best & batch.is_predicate & bare.repeat(np.diff(task.bounds)))
        needed[choices[np.unique(task.bounds.searchsorted(choices, "right"), return_index=True)[1]]] = True
        fill_slots(requiring(lattice, needed), passages, slots, costs, kept)
    return kept


def _place(task: Task, starts: np.ndarray, limits: np.ndarray) -> tuple[Slots, np.ndarray]:
    """Each word's slot and what it adds there, and the words that may not go."""
    batch, words, in_chars = task.batch, task.batch.words, task.budget.max_words is None
    slot, last_slot = starts.searchsorted(words.start, "right") - 1, starts.searchsorted(words.end) - 1
    whole, straddles = limits[slot] < 0, slot != last_slot
    fixed = whole | straddles | batch.is_foreign.repeat(np.diff(batch.bounds))

    # A word that starts in one slot and ends in the next stays, and each of its syllables is paid for where it lies.
    paid = straddles.repeat(np.diff(batch.word_tokens))
    prices = batch.tokens.chars[paid] + 1 if in_chars else None
    spent = np.bincount(starts.searchsorted(batch.tokens.start[paid], "right") - 1, prices, len(limits))
    left = limits + in_chars - spent.astype(np.int64)  # lengths in characters count a space before the first word too
    number = (np.diff(slot, prepend=-1) > 0).cumsum()
    may_open = (words.shape < kinds.SYMBOL) | (words.shape == kinds.OPEN) | (words.shape == kinds.OPEN_QUOTE)
    return Slots(number, task.lengths * ~(whole | straddles), np.where(whole, 0, left[slot].clip(0)), may_open), fixed
