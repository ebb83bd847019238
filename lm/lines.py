"""Taking lines many at a time."""

from collections.abc import Iterable, Iterator

from lm.errors import InputError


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
