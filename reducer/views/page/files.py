"""How the page writes a block again: the block's own writer is run, with a hole in the place of each result."""

import re
import zlib
from dataclasses import replace
from itertools import islice
from pathlib import Path

from lm.base.files import COMPRESSORS
from reducer.formats.block import Block, Columns, Parsed
from reducer.formats.jsonl import JsonBlock
from reducer.formats.subtitles import SubtitleBlock
from reducer.formats.table import TableBlock
from reducer.formats.text import TextBlock
from reducer.views.page import Data

_EDGE = "\udfff"  # half a surrogate pair, which no decoded file has
_HOLE = re.compile(f'("?){_EDGE}([a-z]+)(\\d+){_EDGE}"*')
_SUFFIXES = {"text": ".txt", "markdown": ".md"}  # any other format is its own


def describe_block(block: Block, parsed: Parsed) -> Data:
    source = block.source
    assert source
    path, format = Path(source.path if source.status else ""), source.format
    own = path.with_suffix("") if path.suffix.lower() in COMPRESSORS else path

    def holes(field: str, more: str = "") -> list[str]:
        return [f"{_EDGE}{field}{number}{_EDGE}{more}" for number in range(len(parsed.records))]

    def columns(cell: str, risk: str) -> Columns:
        """The quotation mark shows whether a row escapes them."""
        return {"reduced": holes(cell, '"'), "risk": holes(risk), "status": holes("status")}

    data: Data = {}
    if isinstance(block, SubtitleBlock):
        written = ""
    elif format == "docx":
        written, format = block.as_text(parsed, holes("paragraphs")).rstrip("\n"), "text"
    elif isinstance(block, TextBlock):
        written = replace(block, followed=False).as_text(parsed, holes("text"))
    elif isinstance(block, JsonBlock):
        pairs = zip(holes("string"), holes("sentences"), strict=True)
        written = block.as_jsonl(parsed, [{"reduced": text, "sentences": [sentences]} for text, sentences in pairs])
    elif isinstance(block, TableBlock):
        written = block.with_columns(parsed, columns("cell", "risk"), format)
        data = {"delimiter": block.header.delimiter, "half": block.number_cell(0.5)}
    else:
        written, format = block.with_columns(parsed, columns("typedcell", "typedrisk"), "csv"), "csv"
    suffix = (format == source.format and own.suffix) or _SUFFIXES.get(format, f".{format}")
    *parts, tail = _HOLE.split(written)
    found = zip(*(islice(parts, place, None, 4) for place in range(4)), strict=True)
    return data | {
        "file": zlib.crc32(ascii(source.path).encode()),  # the page is passed on, so it has no folder's name
        "name": path.name,
        "download": f"{own.stem}.short{suffix}" if own.name else f"short{suffix}",
        "format": format,
        "count": len(parsed.records),
        "holes": [(before, field, int(number), bool(quote)) for before, quote, field, number in found],
        "tail": tail,
    }
