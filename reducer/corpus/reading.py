"""The one way to read users' text: files, folders or "-"; plain text, JSONL, CSV or TSV; compressed or not."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from lm.errors import InputError
from lm.files import StrPath
from reducer.corpus.decoding import LineReader
from reducer.corpus.formats import jsonl, table, text
from reducer.corpus.formats.block import Block, refuse
from reducer.corpus.sources import Source, find_sources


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
        if source.format == "jsonl":
            yield from jsonl.read_blocks(reader, fields)
        elif source.format != "text":
            yield from table.read_blocks(reader, fields)
        elif len(fields) == 1:
            yield from text.read_blocks(reader, unwrap=unwrap, followed=count < len(sources))
        else:
            raise InputError(f"{source.name}: plain text has no fields; give JSONL or CSV with {' and '.join(fields)}")
