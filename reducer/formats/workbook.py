"""Reading Excel workbooks: their sheets, as one table."""

import logging
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.datetime import to_excel

from lm.errors import InputError
from reducer.formats.block import Columns, Parsed, unused_name
from reducer.formats.cells import CellBlock, shown, slices
from reducer.formats.header import HEADER_WITHIN_LINES, Candidate, Header, choose_header, column_key
from reducer.formats.sources import Source

_ESCAPE = re.compile("_x(00[01][0-9A-Fa-f]|005[Ff])_")  # how a workbook writes a control character, or a literal _
FORMAT = "\0format"  # in a draft, the key of an object that is a number with its format

Rows = list[tuple[int, dict[int, Any]]]  # each row's number, and its cells by column

log = logging.getLogger(__name__)


class Formatted(NamedTuple):
    value: Any  # a number, date or time
    format: str


class Formula(str):
    """One that was saved without its value, as programs other than spreadsheets save them."""


@dataclass
class SheetBlock(CellBlock):
    keeps_formats: bool = False

    def text_of(self, cell: Any) -> str:
        if isinstance(cell, Formula):
            raise ValueError("holds a formula without its value; open the workbook in a spreadsheet and save it")
        return super().text_of(cell)

    def plain(self, cell: Any) -> Any:
        if not isinstance(cell, Formatted):
            return str(cell) if isinstance(cell, Formula) else cell
        value, format = cell
        if self.keeps_formats:
            return {FORMAT: format, "value": value if isinstance(value, int | float) else to_excel(value)}
        if isinstance(value, datetime) and value.time() == time():
            value = value.date()
        if isinstance(value, date | time | timedelta):
            return str(value)
        # Such a format is what gives a code or a telephone number its leading zeros.
        return f"{value:0{len(format)}}" if isinstance(value, int) and re.fullmatch("00+", format) else value

    def with_columns(self, parsed: Parsed, columns: Columns, format: str) -> Any:
        return CellBlock.with_columns(replace(self, keeps_formats=format == "xlsx"), parsed, columns, format)


def read_blocks(source: Source, fields: Sequence[str], *_: object) -> Iterator[SheetBlock]:
    """Every visible sheet that has the fields, as one table. With several, a last column names each row's sheet."""
    tables, refusals = {}, {}
    for title, rows in _read_sheets(source).items():
        try:
            tables[title] = _under_header(f"{source.name}, sheet {title!r}", rows, fields)
        except InputError as error:
            refusals[title] = error
    if refusals and not tables:
        raise next(iter(refusals.values()))
    if refusals:
        log.warning("%s: passed over sheet(s) without that column: %s", source.name, ", ".join(refusals))
    spelled: dict[str, str] = {}  # sheets may differ in the case of a name
    for columns, _numbers in tables.values():
        known = dict(spelled)
        for name in list(columns):
            same = known.pop(column_key(name), name)
            columns[same if same not in columns else name] = columns.pop(name)
            spelled.setdefault(column_key(name), name)
    names = list(dict.fromkeys(name for columns, _numbers in tables.values() for name in columns))
    sheet_column = [unused_name("sheet", spelled.__contains__)] * (len(tables) > 1)
    header = Header(names + sheet_column, marked=True)
    for title, (columns, numbers) in tables.items():
        place, positions = f"{source.name}, sheet {title!r},", [header.position(each, source.name) for each in fields]
        cells = [columns.get(name) or [None] * len(numbers) for name in names]
        cells += [[title] * len(numbers) for _name in sheet_column]
        for part, size in slices(len(numbers), sum(len(cell) for cell in chain(*cells) if isinstance(cell, str))):
            own: dict[int, Sequence[Any]] = {position: column[part] for position, column in enumerate(cells)}
            yield SheetBlock(size, place, header, positions, True, numbers[part], own)


def _under_header(name: str, rows: Rows, fields: Sequence[str]) -> tuple[dict[str, list[Any]], list[int]]:
    """The columns that have a name or a value, and the rows' numbers."""
    candidates = []
    for number, cells in rows[:HEADER_WITHIN_LINES]:
        values = [cells.get(column) for column in range(1, max(cells) + 1)]
        names = [shown(each.value if isinstance(each, Formatted) else each).strip() for each in values]
        candidates.append(Candidate(number, "\t".join(names), names, "\t"))
    found = choose_header(name, candidates, fields)
    named, body = dict(enumerate(found.names, 1)), rows[candidates.index(found) + 1 :]
    used = sorted({*filter(named.get, named), *chain.from_iterable(cells for _, cells in body)})
    keys = Header([named.get(column, "") for column in used]).keys
    columns = {key: [cells.get(column) for _, cells in body] for key, column in zip(keys, used, strict=True)}
    return columns, [number for number, _ in body]


def _read_sheets(source: Source) -> dict[str, Rows]:
    """The rows that are not empty."""
    with source.open_seekable() as stream, warnings.catch_warnings(action="ignore"):  # of features that are not read
        try:
            formulas = cache(lambda: load_workbook(stream, read_only=True, keep_links=False))
            book = load_workbook(stream, read_only=True, keep_links=False, data_only=True)
            sheets = {
                sheet.title: _rows(sheet, formulas) for sheet in book.worksheets if sheet.sheet_state == "visible"
            }
        except MemoryError:
            raise
        except Exception as error:  # openpyxl lets through whatever its parsers raise
            cause = "not an Excel workbook, or damaged, or locked with a password"
            raise InputError(f"{source.name}: {cause}; save it again as .xlsx or .csv") from error
    return {title: rows for title, rows in sheets.items() if rows}


def _rows(sheet: Any, formulas: Callable[[], Any]) -> Rows:
    rows: dict[int, dict[int, Any]] = {}
    valueless = set()
    for cell in _cells(sheet):
        if cell.value is not None:
            rows.setdefault(cell.row, {})[cell.column] = _value(cell)
        elif cell.data_type == "n":
            valueless.add((cell.row, cell.column))
    for cell in _cells(formulas()[sheet.title]) if valueless else ():
        if cell.data_type == "f" and (cell.row, cell.column) in valueless:
            rows.setdefault(cell.row, {})[cell.column] = Formula(getattr(cell.value, "text", cell.value))
    return [(number, cells) for number, cells in sorted(rows.items()) if any(map(str.strip, map(str, cells.values())))]


def _cells(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # many programs store wrong ones
    return (cell for row in sheet.iter_rows() for cell in row if cell is not EMPTY_CELL)


def _value(cell: Any) -> Any:
    if type(value := cell.value) is str:
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
    plain = cell.number_format == "General" and isinstance(value, int | float)
    return value if plain else Formatted(value, cell.number_format)
