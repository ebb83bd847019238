"""What a reader of any format returns."""

from typing import NamedTuple

from native.ngram.query import Tables


class Contents(NamedTuple):
    spelled: bytes  # the words by id, `<unk>` first, each followed by a space
    counts: list[int]  # the number of n-grams of each order
    tables: Tables
