"""The rows of a workbook or a Parquet file, whose cells have types. They are written out as a new table."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from reducer.formats.block import Columns, Parsed, Reject, rows_of
from reducer.formats.sources import TABLES
from reducer.formats.table import Tabular, never_a_formula

_BLOCK_CHARS = 1 << 17  # about a batch, since each block has a cost of its own
# It writes NaN as null, bytes in base 64, and a decimal as a string of all its digits.
_encode = msgspec.json.Encoder(enc_hook=str).encode


@dataclass
class CellBlock(Tabular):
    """A record is a row's number and its place in the block."""

    numbers: Sequence[int]
    cells: dict[int, Sequence[Any]]  # by position, each column that was read

    def parse(self, reject: Reject) -> Parsed:
        columns = [list(self.cells[position]) for position in self.positions]
        sound = [True] * len(self.numbers)
        for position, column in zip(self.positions, columns, strict=True):
            for at in [at for at, cell in enumerate(column) if type(cell) is not str]:
                try:
                    column[at] = self.text_of(column[at])
                except ValueError as error:
                    self.fault(self.numbers[at], f"column {self.header.names[position]!r} {error}", reject)
                    sound[at] = False
        parsed = Parsed(columns, list(zip(self.numbers, range(len(sound)), strict=True)))
        return parsed if all(sound) else parsed.only(sound)

    def text_of(self, cell: Any) -> Any:
        """For a cell that is not a string. Raises ValueError where it is no text."""
        return shown(self.plain(cell))

    def plain(self, cell: Any) -> Any:
        """The cell as JSON has it."""
        return cell

    def fault(self, number: int, cause: str, reject: Reject) -> None:
        reject(f"{self.name} row {number}: {cause}")

    def values(self, parsed: Parsed, name: str) -> list[Any]:
        column = self.cells[self.header.position(name, self.name)]
        return [self.plain(column[at]) for _, at in parsed.records]

    def as_jsonl(self, parsed: Parsed, additions: Sequence[dict[str, Any]]) -> str:
        keys = self.keys_with(additions[0] if additions else ())
        rows = (dict(zip(keys, row, strict=True)) for row in self.rows_with(parsed, additions))
        return b"".join([msgspec.json.format(_encode(row), indent=0) + b"\n" for row in rows]).decode()

    def with_columns(self, parsed: Parsed, columns: Columns, format: str) -> Any:
        if format not in TABLES:
            return super().with_columns(parsed, columns, format)
        rows = [self.keys_with(columns)] * self.opens_table + list(self.rows_with(parsed, rows_of(columns)))
        text = io.StringIO()
        csv.writer(text, "excel" if format == "csv" else "excel-tab").writerows(map(_table_cell, row) for row in rows)
        return "\ufeff" * (self.opens_table and self.header.marked) + text.getvalue()

    def rows_with(self, parsed: Parsed, additions: Sequence[Mapping[str, Any]]) -> Iterator[list[Any]]:
        """A row without a text gains only nulls."""
        texts, columns = self.cells[self.positions[0]], self.cells.values()
        for (_, at), more in zip(parsed.records, additions, strict=True):
            gained = more.values() if texts[at] is not None else [None] * len(more)
            yield [*(self.plain(column[at]) for column in columns), *gained]


def slices(rows: int, size: int) -> Iterator[tuple[slice, int]]:
    """Even parts of so many rows, each of about a block's size, with that size. Even no rows make a part."""
    size = max(size, rows, 1)
    step = max(rows * _BLOCK_CHARS // size, 1)
    for first in range(0, max(rows, 1), step):
        yield slice(first, first + step), size * min(step, rows - first) // max(rows, 1)


def shown(value: object) -> str:
    if isinstance(value, str):
        return value
    written = _encode(value).decode()
    return "" if written == "null" else written.strip('"')


def _table_cell(value: object) -> str:
    return never_a_formula(value) if isinstance(value, str) else shown(value)
