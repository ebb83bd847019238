"""The one way to read users' text: files, folders or "-"; text, JSONL, tables or subtitles; compressed or not."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from lm.base.files import StrPath
from lm.errors import InputError
from reducer.formats import documents, jsonl, requests, sniffing, subtitles, table, text
from reducer.formats.block import Block, Records, refuse
from reducer.formats.decoding import CHUNK_BYTES, LineReader
from reducer.formats.header import HEADER_WITHIN_LINES
from reducer.formats.sources import READERS, SUBSTATION, SUBTITLES, TABLES, TEXTS, Source, find_sources, module_for


def read_texts(
    paths: Iterable[StrPath], *, field: str = "text", encoding: str = "utf-8", unwrap: bool = False
) -> Iterator[str]:
    """Each record's `field`, or each line of plain text (blank ones too) without its end.

    With `unwrap`, a hard-wrapped sentence of plain text comes as one line. A bad record raises InputError.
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
    """Like `read_texts`, where a JSON field or Parquet column may also hold a list of texts."""
    for block in filter(None, read_blocks(find_sources(paths), [field], encoding)):
        if isinstance(block, Records):
            block.lists = True
        yield from ([value] if isinstance(value, str) else value for value in block.parse(refuse).columns[0])


class Opened(NamedTuple):
    """A source whose first lines have been read, so that its true format is known."""

    reader: LineReader
    format: str
    opening: list[str]
    arrivals: Iterator[Sequence[str]]  # all of its lines, those too
    requests: Iterator[Block | None] | None = None  # in place of lines, where it serves another program

    @property
    def empty(self) -> bool:
        return not (self.opening or self.requests or self.format in READERS)


def open_source(
    source: Source, field: str, encoding: str, on_read: Callable[[int], object] | None = None, *, serving: bool = False
) -> Opened:
    """With `serving`, a pipe is taken for another program's requests, unless it is plainly something else."""
    reader, format = LineReader(source, encoding, on_read), source.format
    if format in READERS:
        return Opened(reader, format, [], iter(()))
    chunks = reader.chunks()
    if serving and source.size is None and format in ("text", "jsonl"):
        first = _through_first_line(chunks)
        chunks = chain(first, chunks)
        if requests.are_requests(b"".join(first), field, encoding):
            reader.source = replace(source, format="jsonl")
            return Opened(reader, "jsonl", [], iter(()), requests.read_blocks(source.name, chunks, [field], encoding))
    rest, sniffed = reader.lines(chunks), format == "text" and not source.declared
    opening: list[str] = []
    for lines in filter(None, rest):
        opening += lines
        if not (sniffed and len(opening) < HEADER_WITHIN_LINES and sniffing.needs_more(opening)):
            break
    if sniffed:
        format = sniffing.text_format(opening, field)
    elif format in ("jsonl", "json"):
        format = sniffing.json_format(opening)
    elif format in SUBTITLES and {format, found := subtitles.format_of(opening) or format} != {*SUBSTATION}:
        format = found
    reader.source = replace(source, format=format)
    return Opened(reader, format, opening, chain([opening] if opening else [], rest))


def _through_first_line(chunks: Iterator[bytes]) -> list[bytes]:
    taken, size = [], 0
    for chunk in chunks:
        taken.append(chunk)
        if b"\n" in chunk or (size := size + len(chunk)) > CHUNK_BYTES:
            break
    return taken


def read_blocks(
    sources: Sequence[Source], fields: Sequence[str], encoding: str, *, unwrap: bool = False
) -> Iterator[Block | None]:
    """Blocks of whole records in order, and None whenever a pipe or terminal pauses."""
    for count, source in enumerate(sources, 1):
        opened = open_source(source, fields[0], encoding)
        yield from blocks_of(opened, fields, unwrap=unwrap, followed=count < len(sources), others=())


def blocks_of(
    opened: Opened,
    fields: Sequence[str],
    *,
    unwrap: bool,
    followed: bool,
    shaped: bool = False,
    marks: bool = False,
    whole: bool = False,
    others: Sequence[str] | None = None,
) -> Iterator[Block | None]:
    """`shaped` text will be written again as it is laid out, and with `marks` it keeps its byte-order mark.

    With `whole`, a file of plain text is one record. Where only some `others` are needed besides the fields, a
    reader may leave out the rest.
    """
    reader, format, opening, arrivals, served = opened
    name, mark = reader.source.name, "\ufeff" * (marks and reader.marked)
    if served:
        yield from served
    elif format in READERS and format not in TEXTS:
        yield from module_for(format, READERS).read_blocks(reader.source, fields, others, reader.on_read)
    elif format in TABLES:
        yield from table.read_blocks(reader, arrivals, fields)
    elif format == "json" or (format == "jsonl" and next(filter(None, map(str.strip, opening)), "") == "{"):
        yield from jsonl.read_spread_blocks(name, arrivals, fields)
    elif format == "jsonl":
        yield from jsonl.read_blocks(name, arrivals, fields)
    elif len(fields) > 1:
        raise InputError(f"{name}: plain text has no fields; give JSONL or CSV with {' and '.join(fields)}")
    elif format in READERS:
        yield from module_for(format, READERS).read_blocks(reader.source, shaped=shaped)
    elif format in SUBTITLES:
        yield subtitles.read_block(reader, arrivals)
    elif whole or (shaped and format != "text"):
        yield documents.read_block(name, format, arrivals, followed=followed, mark=mark)
    else:
        yield from text.read_blocks(arrivals, unwrap=unwrap, followed=followed, mark=mark, joined=not shaped)
