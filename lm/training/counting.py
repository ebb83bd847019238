"""From text to a table of counts for each order: sort runs, merge them, then shorten the n-grams a word at a time."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

import numpy as np

from lm.training.spool import Context, Table, context_of
from lm.training.workspace import Workspace
from native.ngram.counting import LONGER_ROWS, ROWS, TEXT, pad_sentences, sort_by_word, sum_ngrams
from native.ngram.words import END

_MOST_RUNS_MERGED = 64


def count_ngrams(text: Iterable[np.ndarray], order: int, space: Workspace) -> list[Table]:
    """The tables of orders 1 to `order`, from word ids in which `END` closes each sentence."""
    tables = [_count_longest(text, order, space)]
    while tables[0].order > 1:
        tables.insert(0, _shorten(tables[0], space))
    return tables


def _count_longest(text: Iterable[np.ndarray], order: int, space: Workspace) -> Table:
    levels: list[list[Table]] = [[]]  # each run of a level is a full level below, merged

    def add(run: Table, level: int) -> None:
        if level == len(levels):
            levels.append([])
        levels[level].append(run)
        if len(levels[level]) == _MOST_RUNS_MERGED:
            full, levels[level] = levels[level], []
            add(_merge(full, space), level + 1)

    def sort_run(task: tuple[np.ndarray, Table]) -> Table:
        ids, run = task
        run.append(_count_text(ids, order, len(space.lexicon)))
        return run

    tasks = ((ids, space.table(order)) for ids in _overlapping(text, order - 1, space.plan.run_words))
    for run in space.map(sort_run, tasks):
        add(run, 0)
    return _merge([run for level in reversed(levels) for run in level], space)


def _overlapping(text: Iterable[np.ndarray], overlap: int, size: int) -> Iterator[np.ndarray]:
    """The text in pieces of `size` ids, each after the `overlap` ids that came before it."""
    piece, filled = np.empty(overlap + size, np.uint32), overlap
    piece[:overlap] = END
    for ids in text:
        while len(ids):
            taken = min(len(ids), len(piece) - filled)
            piece[filled : filled + taken] = ids[:taken]
            ids, filled = ids[taken:], filled + taken
            if filled == len(piece):
                yield piece
                before, piece, filled = piece[size:], np.empty_like(piece), overlap
                piece[:overlap] = before
    if filled > overlap:
        yield piece[:filled]


def _count_text(ids: np.ndarray, order: int, words: int) -> np.ndarray:
    flat, places = np.empty(len(ids) + (order - 1) * np.count_nonzero(ids == END), np.uint32), np.empty_like(ids)
    pad_sentences(ids, order, flat, places)
    return _sum(flat, _sort(flat, places[order - 1 :], order, words), TEXT, order, words)


def _merge(runs: list[Table], space: Workspace) -> Table:
    """One table from runs in the order of the text. A stable sort of a slice of each merges them faster than a heap."""
    if len(runs) == 1:
        return runs[0]
    order = runs[0].order

    def merge_slices(spans: list[tuple[int, int]]) -> np.ndarray:
        rows = np.concatenate([run.read(*span) for run, span in zip(runs, spans, strict=True)])
        flat, words = rows.reshape(-1), len(space.lexicon)
        return _sum(flat, _sort(flat, _places(rows), order, words), ROWS, order, words)

    merged = space.table(order)
    for rows in space.map(merge_slices, _matching_slices(runs, space)):
        merged.append(rows)
    for run in runs:
        run.close()
    return merged


def _matching_slices(runs: list[Table], space: Workspace) -> Iterator[list[tuple[int, int]]]:
    """A span of every run, such that together they hold whole groups and about a block of rows."""
    total = sum(map(len, runs))
    steps = [len(run) * space.plan.block_rows // total for run in runs]
    starts = [0] * len(runs)
    while sum(starts) < total:
        last = min(
            run.context(min(start + step, len(run) - 1))
            for run, start, step in zip(runs, starts, steps, strict=True)
            if start < len(run)
        )
        stops = [run.group_stop(last, start) for run, start in zip(runs, starts, strict=True)]
        yield list(zip(starts, stops, strict=True))
        starts = stops
        space.report("merging", sum(starts), total)


def _shorten(longer: Table, space: Workspace) -> Table:
    """The table of the order below. Dropping the oldest word leaves rows in context order, so nothing is sorted."""
    order, words = longer.order - 1, len(space.lexicon)

    def shorten(span: tuple[int, int]) -> np.ndarray:
        return _sum_rows(longer.read(*span), LONGER_ROWS, order, words)

    table, open_group = space.table(order), np.empty((0, order + 2), np.uint32)
    spans = space.reporting(f"counting {order}-grams", longer.spans(space.plan.block_rows), len(longer))
    for rows in space.map(shorten, spans):
        # A block's first group may have begun in the block before, and its last may go on in the next.
        second = bisect_right(rows, _context(rows[0]), key=_context)
        last = bisect_left(rows, _context(rows[-1]), key=_context)
        joined = _sum_rows(np.concatenate((open_group, rows[:second])), ROWS, order, words)
        if second < len(rows):
            table.append(joined)
            table.append(rows[second:last])
            open_group = rows[last:].copy()
        else:
            last = bisect_left(joined, _context(rows[-1]), key=_context)
            table.append(joined[:last])
            open_group = joined[last:]
    table.append(open_group)
    return table


def _context(row: np.ndarray) -> Context:
    return context_of(row.tolist())


def _places(rows: np.ndarray) -> np.ndarray:
    return np.arange(rows.shape[1] - 3, rows.size, rows.shape[1], dtype=np.uint32)


def _sort(flat: np.ndarray, places: np.ndarray, order: int, words: int) -> np.ndarray:
    keys, spare = np.empty_like(places), np.empty_like(places)
    for back in range(order - 1, 0, -1):
        sort_by_word(flat, places, back, np.zeros(words, np.uint32), keys, spare)
        places, spare = spare, places
    return places


def _sum_rows(rows: np.ndarray, source: int, order: int, words: int) -> np.ndarray:
    return _sum(rows.reshape(-1), _places(rows), source, order, words)


def _sum(flat: np.ndarray, places: np.ndarray, source: int, order: int, words: int) -> np.ndarray:
    rows = np.empty((len(places), order + 2), np.uint32)
    return rows[: sum_ngrams(flat, places, source, np.zeros(words, np.uint32), rows)]
