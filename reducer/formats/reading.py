"""The one way to read users' text: files, folders or "-"; text, JSONL, tables or subtitles; compressed or not."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from lm.base.files import StrPath
from lm.errors import InputError
from reducer.formats import jsonl, subtitles, table, text
from reducer.formats.block import Block, refuse
from reducer.formats.decoding import LineReader
from reducer.formats.sources import SUBTITLES, Source, find_sources


def read_texts(
    paths: Iterable[StrPath], *, field: str = "text", encoding: str = "utf-8", unwrap: bool = False
) -> Iterator[str]:
    """Each record's `field`, or each line of plain text (blank ones too) without its end.

    With `unwrap`, a hard-wrapped paragraph of plain text comes as one line. A bad record raises InputError.
    """
    for block in filter(None, read_blocks(find_sources(paths), [field], encoding, unwrap=unwrap)):
        yield from block.parse(refuse).columns[0]


def read_records(
    paths: Iterable[StrPath], *, fields: Sequence[str], encoding: str = "utf-8"
) -> Iterator[tuple[str, ...]]:
    """The given fields of each record. A bad record raises InputError."""
    for block in filter(None, read_blocks(find_sources(paths), fields, encoding)):
        yield from zip(*block.parse(refuse).columns, strict=True)


def read_alternatives(paths: Iterable[StrPath], *, field: str, encoding: str = "utf-8") -> Iterator[list[str]]:
    """Like `read_texts`, where a JSON field may also hold a list of texts."""
    for block in filter(None, read_blocks(find_sources(paths), [field], encoding)):
        if isinstance(block, jsonl.JsonBlock):
            block.lists = True
        yield from ([value] if isinstance(value, str) else value for value in block.parse(refuse).columns[0])


def read_blocks(
    sources: Sequence[Source],
    fields: Sequence[str],
    encoding: str,
    *,
    unwrap: bool = False,
    on_read: Callable[[int], object] | None = None,
) -> Iterator[Block | None]:
    """Blocks of whole records in order, and None whenever a pipe or terminal pauses."""
    for count, source in enumerate(sources, 1):
        reader = LineReader(source, encoding, on_read)
        if source.format in ("csv", "tsv"):
            yield from table.read_blocks(reader, fields)
            continue
        rest = iter(reader)
        opening = next(filter(None, rest), [])
        arrivals, format = chain([opening] if opening else [], rest), _true_format(source, opening, fields)
        if format == "jsonl":
            yield from jsonl.read_blocks(source.name, arrivals, fields)
        elif len(fields) > 1:
            raise InputError(f"{source.name}: plain text has no fields; give JSONL or CSV with {' and '.join(fields)}")
        elif format in SUBTITLES:
            yield subtitles.read_block(reader, arrivals)
        else:
            yield from text.read_blocks(arrivals, unwrap=unwrap, followed=count < len(sources))


def _true_format(source: Source, opening: list[str], fields: Sequence[str]) -> str:
    """A pipe or a .txt file may hold times, JSON or columns, which would be cut or scored as if they were words."""
    if source.format != "text" or source.declared or not opening:
        return source.format
    if table.looks_like(opening[0], fields[0]):
        raise InputError(f"{source.name}: has columns parted by tabs; name it .tsv, or give --input-format tsv")
    return "jsonl" if jsonl.looks_like(opening[0]) else SUBTITLES[0] if subtitles.looks_like(opening) else "text"
