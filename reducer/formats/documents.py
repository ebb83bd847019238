"""Markdown and HTML: a record is the whole file, since any line may change the meaning of another."""

from collections.abc import Iterable, Sequence

from lm.errors import InputError
from reducer.formats.text import TextBlock

MAX_DOCUMENT_CHARS = 10_000_000


def read_block(name: str, format: str, arrivals: Iterable[Sequence[str]], *, followed: bool, mark: str) -> TextBlock:
    lines, size = list[str](), 0
    for some in arrivals:
        lines += some
        if (size := size + sum(map(len, some))) > MAX_DOCUMENT_CHARS:
            raise InputError(f"{name}: a document may have at most {MAX_DOCUMENT_CHARS:,} characters; divide the file")
    return TextBlock(size, [(format, "".join(lines))] if size else [], followed, mark)
