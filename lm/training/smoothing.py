"""From tables of counts to probabilities and back-offs, as lmplz estimates them."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from lm.base.threads import Outcome
from lm.training.spool import Spool, Table
from lm.training.workspace import Workspace
from native.ngram.smoothing import MANY, fetch_backoffs, interpolate, tally
from native.ngram.words import END, START

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)  # lmplz's, with --discount_fallback


class NGrams(NamedTuple):
    """Some of a model's n-grams of one order."""

    rows: np.ndarray  # of a table
    probs: np.ndarray  # log10
    backoffs: np.ndarray  # log10; empty for the highest order


class _Smoothed(NamedTuple):
    probs: Spool  # of each row; zero if the model leaves it out
    weights: Spool  # of each context, for backing off
    contexts: np.ndarray  # the number that end with each word


class Estimate:
    """A model whose sizes are known, and whose n-grams `each_block` works out an order at a time, lowest first."""

    def __init__(
        self,
        tables: list[Table],
        thresholds: Sequence[int],
        allowed: np.ndarray | None,
        max_words: int | None,
        space: Workspace,
    ) -> None:
        self._space, self._thresholds = space, thresholds
        self.lexicon = space.lexicon
        self._tables = [self._every_word(tables[0]), *tables[1:]]
        self._allowed = self._limit_words(allowed, max_words)
        self.order = len(tables)
        self.counts: list[int] = []
        self.fallback_orders: list[int] = []
        self._discounts: list[np.ndarray] = []
        for table in self._tables:
            count, tallies = self._tally(table)
            discounts = _discounts(tallies)
            if not discounts:
                self.fallback_orders.append(table.order)
            self.counts.append(count)
            self._discounts.append(np.array([0, *(discounts or FALLBACK_DISCOUNTS)], np.float64))
        self._probs = self._smooth(self._tables[0], None).probs
        self.kept_words = self._probs.read(0, len(self.lexicon)) > 0

    def each_block(self, order: int, finish: Callable[[NGrams], Outcome]) -> Iterator[Outcome]:
        """Call `finish`, on any thread, with each block of n-grams of the next order, and yield what it returns."""
        table, probs, backoffs = self._tables[order - 1], self._probs, None
        if order < self.order:
            longer = self._smooth(self._tables[order], probs)
            self._probs, backoffs = longer.probs, self._backoffs(table, longer)

        def gather(span: tuple[int, int]) -> Outcome:
            block_probs = probs.read(*span)
            kept = np.flatnonzero(block_probs > 0)
            weights = np.empty(0, np.float32) if backoffs is None else backoffs.read(*span).take(kept)
            rows = table.read(*span).take(kept, axis=0)
            return finish(NGrams(rows, np.log10(block_probs.take(kept)), np.log10(weights)))

        spans = table.spans(max(self._space.plan.block_rows // 4, 1))  # text takes more room than rows
        yield from self._space.map(gather, self._space.reporting(f"writing {order}-grams", spans, len(table)))
        for finished in (table, probs, backoffs):
            if finished is not None:
                finished.close()

    def _every_word(self, seen: Table) -> Table:
        """The unigrams by id, with those that are never predicted."""
        rows, counted = np.zeros((len(self.lexicon), 3), np.uint32), seen.read(0, len(seen))
        rows[counted[:, 0]] = counted
        rows[:, 0] = np.arange(len(rows))
        table = self._space.table(1)
        table.append(rows)
        return table

    def _limit_words(self, allowed: np.ndarray | None, max_words: int | None) -> np.ndarray:
        if allowed is None and max_words is None:
            return np.empty(0, np.bool_)
        allowed = np.ones(len(self.lexicon), np.bool_) if allowed is None else allowed.copy()
        if max_words is not None:
            candidates = END + 1 + np.flatnonzero(allowed[END + 1 :])
            occurrences = self._tables[0].read(0, len(allowed))[candidates, -1].astype(np.int64)
            allowed[candidates[np.argsort(-occurrences, kind="stable")[max_words:]]] = False
        allowed[: END + 1] = True
        return allowed

    def _tally(self, table: Table) -> tuple[int, list[int]]:
        """The number of n-grams that pruning keeps, and the number with each adjusted count."""

        def tally_block(span: tuple[int, int]) -> tuple[int, np.ndarray, list[int]]:
            rows, tallies = table.read(*span), np.zeros(MANY + 1, np.int64)
            kept, last = tally(rows, self._thresholds[table.order - 1], self._allowed, len(self.lexicon) - 1, tallies)
            return kept, tallies, rows[last].tolist() if last >= 0 else []

        total, tallies, final = 0, np.zeros(MANY + 1, np.int64), [0]
        for kept, block_tallies, last in self._space.map(tally_block, table.spans(self._space.plan.block_rows)):
            total, tallies, final = total + kept, tallies + block_tallies, last or final
        # lmplz tallies the n-gram that it sorts last by its raw count. On a small corpus that moves the discounts.
        *words, adjusted, raw = final
        if START not in words[1:]:
            tallies[min(adjusted, MANY)] -= 1
            tallies[min(raw, MANY)] += 1
        return total, tallies.tolist()

    def _smooth(self, table: Table, shorter_probs: Spool | None) -> _Smoothed:
        order, words = table.order, len(self.lexicon)

        def smooth_block(span: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, int, np.ndarray]:
            rows = table.read(*span)
            probs, weights = np.empty(len(rows), np.float32), np.empty(len(rows), np.float32)
            if shorter_probs is None:
                first_word = last_word = 0
                shorter, lower_probs = rows[:0], probs[:0]
                lower = np.full(words, 1 / (self.counts[0] - 1), np.float32)  # uniform over all but <s>
            else:
                below, first, last = self._tables[order - 2], table.context(span[0]), table.context(span[1] - 1)
                first_word, last_word = first[0], last[0]
                needed = below.group_start(first[:-1]), below.group_stop(last[:-1])
                shorter, lower_probs = below.read(*needed), shorter_probs.read(*needed)
                lower = np.empty(words, np.float32)
            contexts = np.zeros(last_word - first_word + 1, np.int64)
            settings = self._discounts[order - 1], self._thresholds[order - 1], self._allowed
            groups = interpolate(rows, shorter, lower_probs, *settings, lower, probs, weights, contexts)
            if order == 1:
                probs[START] = 1  # so that it may be scored as part of a sentence at no cost
            return probs, weights[:groups], first_word, contexts

        smoothed = _Smoothed(self._space.column(), self._space.column(), np.zeros(words, np.int64))
        spans = table.spans_of_groups(self._space.plan.block_rows)
        reported = self._space.reporting(f"smoothing {order}-grams", spans, len(table))
        for probs, weights, first_word, contexts in self._space.map(smooth_block, reported):
            smoothed.probs.append(probs)
            smoothed.weights.append(weights)
            smoothed.contexts[first_word : first_word + len(contexts)] += contexts
        return smoothed

    def _backoffs(self, table: Table, longer: _Smoothed) -> Spool:
        """The back-off weight of each row, in one pass over the table for each window of weights."""
        earlier = self._space.column()
        for window in list(longer.weights.spans(self._space.plan.window_rows)) or [(0, 0)]:
            weights, column = longer.weights.read(*window), self._space.column()
            cursors = np.cumsum(longer.contexts) - longer.contexts - window[0]
            for start, stop in table.spans(self._space.plan.block_rows):
                backoffs = earlier.read(start, stop) if len(earlier) else np.ones(stop - start, np.float32)
                fetch_backoffs(table.read(start, stop), cursors, weights, backoffs)
                column.append(backoffs)
            earlier.close()
            earlier = column
        longer.weights.close()
        return earlier


def _discounts(tallies: list[int]) -> list[Fraction] | None:
    """Equation 26 of Chen and Goodman (1998), or None if the corpus is too small or too odd for it."""
    if not all(tallies[1:4]):
        return None
    y = Fraction(tallies[1], tallies[1] + 2 * tallies[2])
    discounts = [count - (count + 1) * y * tallies[count + 1] / tallies[count] for count in (1, 2, 3)]
    return discounts if min(discounts) > 0 else None
