"""Taking lines, or other items, many at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from lm.errors import InputError

Item = TypeVar("Item")


def in_blocks(lines: Iterable[str], characters: int) -> Iterator[list[str]]:
    """Lists of lines, each with about so many characters."""
    if isinstance(lines, str):
        raise InputError("expected lines, such as a list or an open file, but got one string")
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
