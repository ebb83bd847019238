"""Holding each slot, a stretch of text such as a subtitle's cue, to its own limit."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from native.search.lattice import Lattice, require, requiring
from native.search.slots import SlotCosts, Slots, fill_slots
from native.search.viterbi import viterbi
from native.text import kinds
from reducer.result import DOUBTFUL, FOREIGN, OK
from reducer.search.doubts import Assessment, find_doubts, flagged
from reducer.search.method import Method, is_risky
from reducer.search.paths import lost_predicate, up_to
from reducer.task import Task
from reducer.text.rebuilding import Selection, tidied
from reducer.text.runs import sum_runs

_EXCESS = 0.5  # the cost of each word past a slot's limit


def select_in_slots(
    method: Method,
    tasks: Sequence[Task],
    starts: np.ndarray,
    limits: Sequence[np.ndarray],
    firmness: Sequence[str],
    staying: np.ndarray,
) -> Iterator[Selection]:
    """For each of some budgets on one batch. A slot runs from one of `starts` to the next; -1 leaves it whole.

    A limit that is "loose" or "pressing" is passed rather than make a doubtful sentence, and a "hard" one only rather
    than make a broken one. Under a pressing limit, a slot either fits or stays whole. All but the loose get a second
    opinion. The words that are marked `staying` are never cut, nor are quotation marks.
    """
    batch, every = tasks[0].batch, np.arange(len(tasks[0].wholes))
    assessment, sizes = method.assessor and Assessment(method.assessor, batch), np.diff(batch.bounds)
    for task, scores, own, firm in zip(tasks, method.scores(tasks, every), limits, firmness, strict=True):
        (slots, fixed), opinions = _place(task, starts, own), [scores.hazards]
        costs, fixed = scores.tuning.costs, fixed | staying
        # Where the risk will say which cuts are too dear, the search itself gives up only on a broken sentence.
        insists = firm == "hard" or (firm == "pressing" and method.flags_unasked and not assessment)
        overrun = min(costs.broken, 100.0) if insists else costs.cue_overrun
        unit = task.word_length
        fill = partial(_fill, task, slots, SlotCosts(costs.slack / unit, overrun, _EXCESS / unit), firm == "pressing")
        most = 1.0 if (most := method.risk_limit(task)) is None else most
        lattice = requiring(scores.lattice(every), fixed)
        kept = fill(lattice)
        if method.second and firm != "loose":
            risky = is_risky(find_doubts(task, opinions, kept), task.budget)[task.piece_sentences]
            if (risky := risky | (sum_runs((_spare(slots, kept) < 0)[slots.number] & ~fixed, task.bounds) > 0)).any():
                second = method.second().score(task, every[risky])
                lattice.arcs[risky.repeat((np.diff(task.bounds) + 2) ** 2)] = second.lattice(every[risky]).arcs
                require(lattice, fixed)
                kept, opinions = fill(lattice), [*opinions, second.hazards]
        while True:
            doubts = assessment.doubts(kept) if assessment else find_doubts(task, opinions, kept)
            status = flagged(np.where(batch.is_foreign, FOREIGN, OK), doubts, most)
            doubtful = (status == DOUBTFUL) & (firm != "hard" and not assessment)
            given_up = doubtful.repeat(sizes)
            if firm == "pressing":
                given_up = _hopeless(slots, kept, fixed, batch.bounds, doubts, doubtful)
            if not (given_up & ~fixed).any():
                break
            require(lattice, fixed := fixed | given_up)
            kept = fill(lattice)
        yield Selection(kept, status, [method.scorer.name] * len(status), doubts)


def _spare(slots: Slots, kept: np.ndarray) -> np.ndarray:
    """For each slot's number, the length that it has left."""
    spare = -np.bincount(slots.number, slots.length * kept)
    spare[slots.number] += slots.limit
    return spare


def _hopeless(
    slots: Slots, kept: np.ndarray, fixed: np.ndarray, bounds: np.ndarray, doubts: np.ndarray, doubtful: np.ndarray
) -> np.ndarray:
    """The words of the slots that are cut in vain, or that have a doubtful sentence's riskiest cut."""
    in_vain = (_spare(slots, kept) < 0) & (np.bincount(slots.number, ~kept & ~fixed) > 0)
    words = in_vain[slots.number]
    # A sentence that gets some words back is judged again first.
    for sentence in np.flatnonzero(doubtful & (sum_runs(words & ~kept, bounds) == 0)).tolist():
        cut = slice(doubts["first"][sentence], doubts["end"][sentence])
        cut = slice(*bounds[sentence : sentence + 2]) if fixed[cut].all() else cut
        in_vain[slots.number[cut]] = True
    return in_vain[slots.number]


def _put_back(slots: Slots, bounds: np.ndarray, kept: np.ndarray) -> None:
    """Undo each cut that its slots have room for, the longest first. The other cuts' arcs stay as they are."""
    cut, spare = np.flatnonzero(~kept), _spare(slots, kept)
    runs = np.split(cut, np.flatnonzero((np.diff(cut) > 1) | np.isin(cut[1:], bounds)) + 1) if len(cut) else []
    for run in sorted(runs, key=len, reverse=True):
        first = slots.number[run[0]]
        needed = np.bincount(slots.number[run] - first, slots.length[run])
        if (needed <= spare[first : first + len(needed)]).all():
            spare[first : first + len(needed)] -= needed
            kept[run] = True


def _fill(task: Task, slots: Slots, costs: SlotCosts, sparing: bool, lattice: Lattice) -> np.ndarray:
    batch, kept = task.batch, np.ones(len(task.lengths), np.bool_)
    passages = task.bounds.searchsorted(batch.bounds[batch.text_sentences])
    fill_slots(lattice, passages, slots, costs, kept)
    if (bare := lost_predicate(task, kept)).any():
        # Each of these is tried again with the first predicate of its best reduction of any length.
        best, needed = np.zeros((2, len(kept)), np.bool_)
        viterbi(lattice, np.zeros_like(task.lengths), up_to(np.zeros_like(task.wholes)), best)
        choices = np.flatnonzero(best & batch.is_predicate & bare.repeat(np.diff(task.bounds)))
        needed[choices[np.unique(task.bounds.searchsorted(choices, "right"), return_index=True)[1]]] = True
        fill_slots(requiring(lattice, needed), passages, slots, costs, kept)
    if sparing:
        _put_back(slots, task.bounds, kept)
    return tidied(batch, kept, keep_quotes=True)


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
