"""The sizes of the tables that every format is loaded into."""

from collections.abc import Sequence

import numpy as np

from native.ngram.query import ENTRY_WIDTH, GROUP, GROUPS, Tables

# Of a group's eight slots. Fuller tables are smaller, and make a miss look at more groups.
_NGRAMS_PER_GROUP = 6


def layout_for(counts: Sequence[int]) -> np.ndarray:
    """`Tables.layout` for a model with so many n-grams of each order."""
    rows, first_group, first_entry = [], 0, 0
    for order, count in enumerate(counts[1:], 2):
        groups, width = count // _NGRAMS_PER_GROUP + 1, 2 if order == len(counts) else 3
        rows.append((first_group, groups, first_entry, width))
        first_group, first_entry = first_group + groups, first_entry + groups * GROUP * width
    return np.array(rows, np.int64).reshape(-1, 4)


def array_types(counts: Sequence[int]) -> dict[str, tuple[tuple[int, ...], np.dtype]]:
    """The shape and type of each array that holds n-grams."""
    layout = layout_for(counts)
    return {
        "unigrams": ((counts[0], 2), np.dtype(np.float32)),
        "tags": ((int(layout[:, GROUPS].sum()),), np.dtype(np.uint64)),
        "entries": ((int(layout[:, GROUPS] @ layout[:, ENTRY_WIDTH]) * GROUP,), np.dtype(np.uint32)),
    }


def has_sound_weights(tables: Tables, most_entries: int | None) -> bool:
    """Whether none is NaN or +inf, among the 1-grams and so many of each higher order. -inf is the log of zero."""
    columns = [tables.unigrams]
    for _, groups, first, width in tables.layout.tolist():
        entries = tables.entries[first : first + groups * GROUP * width].view(np.float32).reshape(-1, width)
        columns += list(entries[:most_entries, 1:].T)
    return all(column.max(initial=0) < np.inf for column in columns)


def empty_tables(counts: Sequence[int]) -> Tables:
    return Tables(layout=layout_for(counts), **{name: np.zeros(*kind) for name, kind in array_types(counts).items()})
