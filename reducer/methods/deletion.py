"""Meeting a budget by deleting words. A deletion method only says how arcs are scored."""

from collections.abc import Callable, Iterator
from typing import ClassVar

import numpy as np

from native.guards.rules import allow_arcs
from native.search.fragments import score_fragments
from native.search.lattice import Lattice, empty_lattice, require_word
from native.search.sharing import DROPPED, share
from native.search.slots import Costs, fill_slots
from native.search.viterbi import Goals, Paths, viterbi
from reducer.budget import Budget
from reducer.methods.slots import place_in_slots
from reducer.result import FOREIGN, FRAGMENT, OK, OVER, Result
from reducer.task import Task
from reducer.text.analysis import Batch, sum_runs
from reducer.text.rebuilding import Selection, build_results

Scorer = Callable[[Lattice], None]

_ARCS_AT_ONCE = 1 << 21
_CHARS_PER_WORD = 4.5
# Sharing a limit is exact up to this size. A larger one is first divided in proportion to length.
_EXACT_SHARING = 512
# In sharing, what a unit of length is worth, and what it costs to drop a sentence, or the first.
_WORD_VALUE, _TOPIC_VALUE, _DROP, _DROP_FIRST = 0.6, 3.0, -1.0, -8.0
_EXCESS = 0.5  # the cost of each word past a slot's limit


class DeletionMethod:
    name: ClassVar[str]
    guarded = True
    thrift = 0.0  # under a limit, a cost that lets a sentence fall a little short of it, but not far
    pull = 0.0  # under a ratio, the cost of each word away from that share
    worst_regret = np.inf  # a path that scores this far below the sentence's best is taken to be broken
    miss = firm_miss = 100.0  # the cost of passing a slot's limit at all

    def scorer(self, task: Task) -> Scorer:
        """A function that fills in the arcs for any pieces of the task."""
        raise NotImplementedError

    def reduce(self, batch: Batch, budget: Budget) -> list[Result]:
        selection = self.select(Task(batch, budget, guarded=self.guarded))
        return build_results(batch, selection, [self.name] * len(selection.status))

    def select(self, task: Task) -> Selection:
        kept = np.ones(len(task.lengths), np.bool_)
        fragments = np.zeros(len(task.wholes), np.bool_)
        if task.budget.ratio is None:
            self.fit_limits(task, self.scorer(task), kept, fragments)
        elif task.budget.ratio < 1:
            self.fit_ratio(task, self.scorer(task), kept)
        status = np.where(sum_runs(fragments, task.bounds.searchsorted(task.batch.bounds)) > 0, FRAGMENT, OK)
        if fragments.any():
            over = sum_runs(_loose_lengths(task) * kept, task.group_words) > task.limits
            groups = task.group_words.searchsorted(task.batch.bounds[:-1], "right") - 1
            status[(status == FRAGMENT) & over[groups]] = OVER
        if (foreign := task.batch.is_foreign).any():
            # Neither the scores nor the guards know another language, so no cut in it could be trusted.
            status[foreign] = FOREIGN
            kept |= foreign.repeat(np.diff(task.batch.bounds))
        return Selection(kept, status)

    def reduce_in_slots(self, task: Task, starts: np.ndarray, limits: np.ndarray, *, firm: bool) -> list[Result]:
        """Hold each slot, a stretch of the batch's text from one of `starts`, to its own limit; -1 leaves it whole.

        A limit is passed where meeting it would make a doubtful sentence or, if it is `firm`, a broken one.
        Quotation marks stay, as they do in all subtitles.
        """
        batch, unit = task.batch, 1 if task.budget.max_words else _CHARS_PER_WORD
        slots, score = place_in_slots(task, starts, limits), self.scorer(task)
        costs = Costs(self.thrift / unit, self.firm_miss if firm else self.miss, _EXCESS / unit)
        lattice, kept = empty_lattice(task.bounds[:-1], task.bounds[1:]), np.ones(len(task.lengths), np.bool_)
        passages = task.bounds.searchsorted(batch.bounds[batch.text_sentences])
        score(lattice)
        fill_slots(lattice, passages, slots, costs, kept)
        if len(bare := np.flatnonzero(_lost_predicate(task, kept))):
            # Each of these is tried again with the first predicate of its best reduction of any length.
            best = np.zeros_like(kept)
            search(task, bare, score, np.zeros_like(task.lengths), up_to(np.zeros_like(task.wholes)), best)
            choices = np.flatnonzero(best & batch.is_predicate)
            pieces, firsts = np.unique(task.bounds.searchsorted(choices, "right") - 1, return_index=True)
            for piece, word in zip(pieces, choices[firsts], strict=True):
                require_word(lattice, piece, word)
            fill_slots(lattice, passages, slots, costs, kept)
        status = np.where(batch.is_foreign, FOREIGN, OK)
        return build_results(batch, Selection(kept, status), [self.name] * len(status), keep_quotes=True)

    def fit_ratio(self, task: Task, score: Scorer, kept: np.ndarray) -> None:
        shares, shared = share_limits(task, score, np.ones(len(task.limits), np.bool_), _TOPIC_VALUE)
        slack = np.where(shared, 0, 1)
        aim = task.budget.ratio * sum_runs(task.syllables, task.bounds)
        goals = Goals(np.maximum(shares - slack, np.minimum(shares, 1)), shares + slack, True, 0.0, aim, self.pull)
        kept &= (shares != DROPPED).repeat(task.bounds[1:] - task.bounds[:-1])
        search(task, np.flatnonzero(shares != DROPPED), score, task.lengths, goals, kept)

    def fit_limits(self, task: Task, score: Scorer, kept: np.ndarray, fragments: np.ndarray) -> None:
        unit = 1 if task.budget.max_words else _CHARS_PER_WORD
        too_long = sum_runs(task.wholes, task.groups) > task.limits
        shares, _ = share_limits(task, score, too_long, _WORD_VALUE / unit)
        kept &= (shares != DROPPED).repeat(task.bounds[1:] - task.bounds[:-1])
        pieces = np.flatnonzero((shares != DROPPED) & (task.wholes > shares))
        if not len(pieces):
            return
        paths = search(task, pieces, score, task.lengths, up_to(shares, self.thrift / unit), kept)
        leeway = 1 + (task.bounds[pieces + 1] - task.bounds[pieces]) / 100  # a long sentence needs more cuts
        broken = pieces[(paths.length < 0) | (paths.regret > self.worst_regret * leeway)]
        if len(broken):
            search(task, broken, score, task.lengths, up_to(shares, stretch=True), kept)
            words, tags, core = task.batch.words, task.batch.tags, kept.copy()

            def as_fragment(lattice: Lattice) -> None:
                score_fragments(lattice, task.guards, words.shape, tags, task.cues, core, task.wanted)

            search(task, broken, as_fragment, _loose_lengths(task), up_to(shares, stretch=True), kept)
        fragments[pieces] = _lost_predicate(task, kept)[pieces]
        fragments[broken] = True


def start_arcs(task: Task, lattice: Lattice, keep: np.ndarray, cut: float) -> None:
    """Forbid the arcs that break a guard, and give the others a score for the word they keep and for cutting."""
    allow_arcs(lattice, task.guards, task.batch.words.shape, task.cues, keep.astype(np.float32, copy=False), cut)


def up_to(limits: np.ndarray, thrift: float = 0.0, *, stretch: bool = False) -> Goals:
    return Goals(np.zeros_like(limits), limits, stretch, thrift, np.zeros(len(limits)), 0.0)


def search(
    task: Task,
    pieces: np.ndarray,
    score: Scorer,
    lengths: np.ndarray,
    goals: Goals,
    kept: np.ndarray,
    survey: bool = False,
) -> Paths:
    """Mark the best path of each of `pieces` in `kept`. `goals` has an entry for every piece of the task."""
    found = []
    for some in _chunks(task, pieces):
        lattice = empty_lattice(task.bounds[some], task.bounds[some + 1])
        score(lattice)
        own = goals._replace(shortest=goals.shortest[some], longest=goals.longest[some], aim=goals.aim[some])
        found.append(viterbi(lattice, lengths, task.syllables, own, kept, survey=survey))
    if len(found) == 1:
        return found[0]
    return Paths(kept, *(np.concatenate(column) for column in list(zip(*found, strict=True))[1:]))


def share_limits(task: Task, score: Scorer, active: np.ndarray, value: float) -> tuple[np.ndarray, np.ndarray]:
    """Each piece's limit, or DROPPED, and whether it is a share that a path is known to meet."""
    counts = task.groups[1:] - task.groups[:-1]
    shares, shared = task.limits.repeat(counts), np.zeros(len(task.wholes), np.bool_)
    crowded = np.flatnonzero(active & (counts > 1))
    if not len(crowded):
        return shares, shared
    pieces = np.flatnonzero((active & (counts > 1)).repeat(counts))
    longest = np.minimum(np.minimum(shares, sum_runs(task.lengths, task.bounds)), 4 * _EXACT_SHARING)
    regrets = search(task, pieces, score, task.lengths, up_to(longest), np.empty_like(task.wanted), True).regrets
    starts = np.zeros(len(shares) + 1, np.int64)
    starts[pieces + 1] = longest[pieces] + 1
    starts = starts.cumsum()
    values = value * (np.arange(len(regrets)) - starts[pieces].repeat(longest[pieces] + 1)) - regrets
    needed = sum_runs(task.wanted, task.bounds) > 0
    drops = np.where(needed, -np.inf, _DROP)
    drops[task.groups[crowded]] += _DROP_FIRST

    def divide(first: int, end: int, limit: int) -> bool:
        middle, total = (first + end) // 2, task.wholes[first:end].sum()
        if limit > _EXACT_SHARING and middle > first:
            part = int(limit * (task.wholes[first:middle].sum() / max(total, 1)))
            return divide(first, middle, part) and divide(middle, end, limit - part)
        found = share(values, starts[first : end + 1], drops[first:end], min(limit, 4 * _EXACT_SHARING))
        shares[first:end] = DROPPED if found is None else found
        return found is not None

    for group in crowded.tolist():
        own, limit = slice(*task.groups[group : group + 2].tolist()), int(task.limits[group])
        shared[own] = divide(own.start, own.stop, limit) and (shares[own] != DROPPED).any()
        if not shared[own.start]:
            # No true sentence fits: the pieces that must stay, or else the first, get what there is.
            needed[own.start] |= not needed[own].any()
            shares[own] = np.where(needed[own], limit if needed[own].sum() == 1 else 0, DROPPED)
    return shares, shared


def _lost_predicate(task: Task, kept: np.ndarray) -> np.ndarray:
    """For each piece, whether it had a verb or adjective and is left with none."""
    predicates = task.batch.is_predicate
    return sum_runs(predicates & kept, task.bounds) < (sum_runs(predicates, task.bounds) > 0)


def _loose_lengths(task: Task) -> np.ndarray:
    """Lengths for when a cut may lead to any word that is not welded to the one before."""
    return task.measure(np.arange(len(task.wanted)) - 2 + task.guards.welded)[0]


def _chunks(task: Task, pieces: np.ndarray) -> Iterator[np.ndarray]:
    if len(task.wanted) * len(task.wanted) < _ARCS_AT_ONCE:
        yield pieces
    else:
        arcs = ((task.bounds[pieces + 1] - task.bounds[pieces] + 2) ** 2).cumsum()
        yield from np.split(pieces, np.flatnonzero(np.diff(arcs // _ARCS_AT_ONCE)) + 1)
