"""CSV and TSV: a record is a row under the header."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from lm.errors import InputError
from reducer.formats.block import Block, Columns, Parsed, Records, Reject, to_json
from reducer.formats.decoding import CHUNK_BYTES, MAX_LINE_CHARS, LineReader
from reducer.formats.header import HEADER_WITHIN_LINES, NO_DELIMITER, Candidate, Header, choose_header
from reducer.formats.sources import TABLES, WRITERS

_DELIMITERS = {"csv": ",;\t|", "tsv": "\t,;"}

# The row's first line number, its text as written, and its cells (None if its quotation marks are broken).
Row = tuple[int, str, list[str] | None]


@dataclass
class Tabular(Records):
    header: Header
    positions: list[int]  # of the fields
    opens_table: bool

    def numbered(self, parsed: Parsed, names: Sequence[str]) -> Iterable[tuple[str, str]]:
        return [(name, new) for name in names if (new := self.header.new_name(name)) != name]

    def keys_with(self, names: Iterable[str]) -> list[str]:
        return [*self.header.keys, *map(self.header.new_name, names)]

    def with_columns(self, parsed: Parsed, columns: Columns, format: str) -> Any:
        """A draft without rows has an array of the names, so that the table keeps its columns."""
        if format in WRITERS and not parsed.records:
            return to_json(self.keys_with(columns)) + "\n"
        return super().with_columns(parsed, columns, format)


@dataclass
class TableBlock(Tabular):
    rows: list[Row]

    def parse(self, reject: Reject) -> Parsed:
        width = len(self.header.names)
        records = []
        for number, _, cells in self.rows:
            if cells is None:
                self.fault(number, 'a quoted cell is not closed, or a " inside it is not doubled', reject)
            elif "".join(cells[width:]).strip():
                advice = f"a cell that holds {self.header.delimiter!r} needs quotation marks"
                self.fault(number, f"{len(cells)} cells under {width} columns; {advice}", reject)
            elif not _is_empty(cells):
                records.append((number, (cells + [""] * width)[:width]))
        return Parsed([[cells[position] for _, cells in records] for position in self.positions], records)

    def values(self, parsed: Parsed, name: str) -> list[Any]:
        position = self.header.position(name, self.name)
        return [cells[position] for _, cells in parsed.records]

    def as_jsonl(self, parsed: Parsed, additions: Sequence[dict[str, Any]]) -> str:
        keys = self.keys_with(additions[0] if additions else ())
        return "".join(
            [
                to_json(dict(zip(keys, [*cells, *more.values()], strict=True))) + "\n"
                for (_, cells), more in zip(parsed.records, additions, strict=True)
            ]
        )

    def with_columns(self, parsed: Parsed, columns: Columns, format: str) -> Any:
        if format not in TABLES:
            return super().with_columns(parsed, columns, format)
        return self.as_table(parsed, {name: list(map(self._cell, values)) for name, values in columns.items()})

    def _cell(self, value: object) -> str:
        return "" if value is None else self.number_cell(value) if isinstance(value, float) else str(value)

    def number_cell(self, value: float) -> str:
        """A spreadsheet that parts cells with semicolons has a decimal comma, and takes a point for thousands."""
        return f"{value:.4f}".replace(".", "," if self.header.delimiter == ";" else ".")

    def as_table(self, parsed: Parsed, columns: Mapping[str, Sequence[str]]) -> str:
        """The rows with more columns. Where the table has one of the same name, ours is numbered."""
        header, lines = self.header, []
        new_cells = {
            number: [never_a_formula(cell, text) for cell in cells]
            for (number, _), text, *cells in zip(parsed.records, parsed.columns[0], *columns.values(), strict=True)
        }
        if self.opens_table:
            names = list(map(header.new_name, columns))
            lines += ["\ufeff" * header.marked, header.title, self._with_cells(header.row, header.names, names)]
        for number, row, cells in self.rows:
            if cells is not None and number in new_cells:
                lines.append(self._with_cells(row, cells, new_cells[number]))
            elif cells is not None and _is_empty(cells):
                lines.append(self._with_cells(row, cells, [""] * len(columns)) if len(cells) > 1 else header.line_end)
        return "".join(lines)

    def _with_cells(self, row: str, cells: list[str], more: list[str]) -> str:
        header, width = self.header, len(self.header.names)
        # Many TSV files know no quoting, so there a quotation mark is escaped only if the row escapes its own.
        quoting = header.delimiter != "\t" or '""' in row
        if len(cells) <= width > 1:
            written = [row.rstrip("\r\n"), *[""] * (width - len(cells))]  # the other cells stay exactly as they were
        else:
            written = [self._quoted(each, quoting) for each in cells[:width]]
        return header.delimiter.join(written + [self._quoted(each, quoting) for each in more]) + header.line_end

    def _quoted(self, cell: str, quoting: bool) -> str:
        delimiter, escapes = self.header.delimiter, quoting and '"' in cell
        if escapes or delimiter in cell or "\n" in cell or "\r" in cell:
            return '"' + cell.replace('"', '""') + '"'
        return cell


def read_blocks(reader: LineReader, arrivals: Iterable[Sequence[str]], fields: Sequence[str]) -> Iterator[Block]:
    csv.field_size_limit(MAX_LINE_CHARS)
    lines = chain.from_iterable(arrivals)
    top = list(islice(lines, HEADER_WITHIN_LINES))
    if not "".join(top).strip():
        return
    header_line, header = _find_header(reader, top, fields)
    positions = [header.position(field, reader.source.name) for field in fields]

    block = TableBlock(len(header.row), reader.source.name, header, positions, opens_table=True, rows=[])
    rows = _rows(chain(top[header_line - 1 :], lines), header.splits_at, header.spaced, header_line)
    for row in islice(rows, 1, None):
        if block.size >= CHUNK_BYTES:
            yield block
            block = replace(block, size=0, rows=[], opens_table=False)
        block.rows.append(row)
        block.size += len(row[1])
    yield block


def one_table(blocks: Iterable[Block | None], *, keep_mark: bool) -> Iterator[Block | None]:
    """The blocks of several tables, made ready to be written under one header."""
    first = None
    for block in blocks:
        if isinstance(block, Tabular):
            if first is None:
                first = block
                block.header = replace(block.header, marked=block.header.marked and keep_mark)
            elif (block.header.names, block.header.delimiter) == (first.header.names, first.header.delimiter):
                block.header, block.opens_table = first.header, False
            else:
                raise InputError(
                    f"{block.name}: its columns or separator differ from those of {first.name}; "
                    "reduce them one at a time, or use --format jsonl"
                )
        yield block


def _find_header(reader: LineReader, top: list[str], fields: Sequence[str]) -> tuple[int, Header]:
    """Under whichever delimiter makes a row name every field."""
    rows = [
        Candidate(number, row, [cell.strip() for cell in cells], delimiter)
        for delimiter in _DELIMITERS[reader.source.format]
        for number, row, cells in _rows(iter(top), delimiter, spaced=True, number=1)
        if cells and not _is_empty(cells)
    ]
    rows.sort(key=lambda row: (row.number, -len(row.names)))
    found = choose_header(reader.source.name, rows, fields)
    return found.number, Header(
        found.names, found.delimiter, found.row, "".join(top[: found.number - 1]), reader.marked
    )


def _rows(lines: Iterator[str], delimiter: str, spaced: bool, number: int) -> Iterator[Row]:
    given_back: list[str] = []
    taken: list[str] = []

    def next_line() -> str:
        return given_back.pop() if given_back else next(lines, "")

    def further_lines() -> Iterator[str]:
        while line := next_line():
            taken.append(line)
            yield line

    while line := next_line():
        taken[:] = [line]
        bare = line.rstrip("\r\n").split(delimiter)
        cells: list[str] | None = [cell.lstrip(" ") for cell in bare] if spaced else bare
        if '"' in line:
            # A cell that opens among lines given back would run on to the same fault, and in quadratic time.
            quoted = _quoted_cells(chain([line], () if given_back else further_lines()), delimiter, spaced)
            if quoted is None:
                given_back += reversed(taken[1:])
                del taken[1:]
            # In a TSV file or a lone column, marks that do not quote a whole cell are simply part of the text.
            if quoted is not None or delimiter not in ("\t", NO_DELIMITER):
                cells = quoted
        yield number, "".join(taken), cells
        number += len(taken)


def _quoted_cells(lines: Iterator[str], delimiter: str, spaced: bool) -> list[str] | None:
    try:
        cells = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True))
    except csv.Error:
        return None
    swallows_rows = delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in cells)
    return None if swallows_rows else cells


def never_a_formula(cell: str, beside: str = "") -> str:
    """Spreadsheets run a cell that opens with one of these signs, unless an apostrophe goes first.

    A dash or plus is left bare if the user's own cell, `beside` it, opens with the same.
    """
    sign = cell.lstrip()[:1]
    opened_so_already = sign in ("-", "+") and beside.startswith(sign)
    return "'" + cell if sign in ("=", "@", "-", "+") and not opened_so_already else cell


def _is_empty(cells: list[str]) -> bool:
    return not any(map(str.strip, cells))
