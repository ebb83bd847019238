"""Which slot each word of a task lies in, and what it adds there."""

import numpy as np

from native.search.slots import Slots
from native.text import kinds
from reducer.task import Task


def place_in_slots(task: Task, starts: np.ndarray, limits: np.ndarray) -> Slots:
    """Also makes the guards require every word that may not go."""
    batch, words, in_chars = task.batch, task.batch.words, task.budget.max_words is None
    slot, last_slot = starts.searchsorted(words.start, "right") - 1, starts.searchsorted(words.end) - 1
    whole, straddles = limits[slot] < 0, slot != last_slot
    task.guards.required[whole | straddles | batch.is_foreign.repeat(np.diff(batch.bounds))] = True

    # A word that starts in one slot and ends in the next stays, and each of its syllables is paid for where it lies.
    paid = straddles.repeat(np.diff(batch.word_tokens))
    prices = batch.tokens.chars[paid] + 1 if in_chars else None
    spent = np.bincount(starts.searchsorted(batch.tokens.start[paid], "right") - 1, prices, len(limits))
    left = limits + in_chars - spent.astype(np.int64)  # lengths in characters count a space before the first word too
    number = (np.diff(slot, prepend=-1) > 0).cumsum()
    may_open = (words.shape < kinds.SYMBOL) | (words.shape == kinds.OPEN) | (words.shape == kinds.OPEN_QUOTE)
    return Slots(number, task.lengths * ~(whole | straddles), np.where(whole, 0, left[slot].clip(0)), may_open)
