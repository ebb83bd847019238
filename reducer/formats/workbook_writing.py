"""Writing a new, plain workbook from a run's draft."""

import math
import re
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from itertools import chain
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter

from lm.errors import InputError
from reducer.formats.block import to_json
from reducer.formats.drafts import read_draft
from reducer.formats.workbook import FORMAT

MOST_ROWS, MOST_COLUMNS, MOST_CELL_CHARS = 1_048_576, 16_384, 32_767  # Excel's limits

_NARROWEST, _WIDEST = 10, 60  # columns, in characters
_WRAPPED = Alignment(wrap_text=True)
_NEEDS_ESCAPE = re.compile("[\0-\b\v-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def writer(added: Iterable[str], _sources: object) -> Callable[[IO[bytes], IO[bytes]], None]:
    return partial(_write, added)


def _write(added: Iterable[str], draft: IO[bytes], stream: IO[bytes]) -> None:
    widths, rows = dict[str, int](), 1
    for names, records in read_draft(draft):
        widths = dict.fromkeys([*widths, *names], _NARROWEST) | widths
        if (rows := rows + len(records)) > MOST_ROWS or len(widths) > MOST_COLUMNS:
            raise InputError(f"a sheet holds at most {MOST_ROWS:,} rows of {MOST_COLUMNS:,} columns; write .jsonl")
        for name, value in chain.from_iterable(map(dict.items, records)):
            widths[name] = max(widths[name], len(name), _width(value))
    widths = widths or dict.fromkeys(added, _NARROWEST)
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"
    for column, width in enumerate(widths.values(), 1):
        sheet.column_dimensions[get_column_letter(column)].width = min(width + 2, _WIDEST)
    body = (map(record.get, widths) for _, records in read_draft(draft) for record in records)
    with closing(sheet):
        for number, row in enumerate(chain([widths], body), 1):
            sheet.append([_new_cell(sheet, value, number, name) for name, value in zip(widths, row, strict=True)])
    book.save(stream)


def _width(value: Any) -> int:
    """A date or number that is wider than its column shows as ###."""
    return max(map(len, map(str, value.values()))) if _is_formatted(value) else len(str(value))


def _is_formatted(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {FORMAT, "value"}


def _new_cell(sheet: Any, value: Any, row: int, column: str) -> Any:
    if _is_formatted(value):
        cell = WriteOnlyCell(sheet, value["value"])
        cell.number_format = value[FORMAT]
        return cell
    # Excel keeps only 15 digits, so a longer id is written as text. So is infinity.
    if value is None or (isinstance(value, int) and abs(value) < 10**15):
        return value
    if isinstance(value, float) and not math.isinf(value):
        return value if value == value else None
    text = value if isinstance(value, str) else to_json(value)
    text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    if len(text) > MOST_CELL_CHARS:
        size = f"{len(text):,} characters, and a cell holds {MOST_CELL_CHARS:,}"
        raise InputError(f"row {row:,} of column {column!r:.40} has a text of {size}; write .jsonl")
    cell = WriteOnlyCell(sheet, text)
    if cell.data_type != "s" or text.startswith(("=", "+", "-", "@")):  # or editing the cell would make it a formula
        cell.data_type, cell.quotePrefix = "s", True
    if len(text) > _WIDEST or "\n" in text:
        cell.alignment = _WRAPPED
    return cell
