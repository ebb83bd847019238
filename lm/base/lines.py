"""Taking lines, or other items, many at a time."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from numbers import Real
from typing import TypeVar

from lm.errors import InputError

Item = TypeVar("Item")


def check_several(items: object) -> None:
    if isinstance(items, str):
        raise InputError("expected lines, such as a list or an open file, but got one string")


def as_texts(items: Iterable[object]) -> Iterator[str]:
    """The strings, with an empty one for each None, NaN or pandas' NA."""
    check_several(items)
    return (item if isinstance(item, str) else _missing(number, item) for number, item in enumerate(items))


def _missing(number: int, item: object) -> str:
    if item is None or type(item).__name__ in ("NAType", "NaTType") or (isinstance(item, Real) and math.isnan(item)):
        return ""
    raise InputError(f"item {number} is {item!r:.40} ({type(item).__name__}), which is not text")


def in_blocks(lines: Iterable[str], characters: int) -> Iterator[list[str]]:
    """Lists of lines, each with about so many characters."""
    check_several(lines)
    block, size = [], 0
    for line in lines:
        block.append(line)
        size += len(line) + 1
        if size >= characters:
            yield block
            block, size = [], 0
    if block:
        yield block


def in_groups(items: Iterable[Item], count: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, count)), [])
