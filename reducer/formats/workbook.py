"""Excel workbooks. Their sheets are read as tables, and results go to a new, plain workbook."""

import logging
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import cache, partial
from itertools import chain
from typing import IO, Any, NamedTuple

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.datetime import to_excel

from lm.errors import InputError
from reducer.formats.block import Columns, Parsed, to_json, unused_name
from reducer.formats.cells import CellBlock, new_header, shown, slices
from reducer.formats.jsonl import read_object
from reducer.formats.sources import Source
from reducer.formats.table import HEADER_WITHIN_LINES, Candidate, choose_header, column_key

MOST_ROWS, MOST_COLUMNS, MOST_CELL_CHARS = 1_048_576, 16_384, 32_767  # Excel's limits

_ESCAPE = re.compile("_x(00[01][0-9A-Fa-f]|005[Ff])_")  # how a workbook writes a control character, or a literal _
_NEEDS_ESCAPE = re.compile("[\0-\b\v-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_FORMAT = "\0format"  # in a draft, the key of an object that is a number with its format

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
            return {_FORMAT: format, "value": value if isinstance(value, int | float) else to_excel(value)}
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
    header = new_header(names + sheet_column, marked=True)
    for title, (columns, numbers) in tables.items():
        place, positions = f"{source.name}, sheet {title!r},", [header.position(each, source.name) for each in fields]
        cells = [columns.get(name) or [None] * len(numbers) for name in names]
        cells += [[title] * len(numbers) for _name in sheet_column]
        for part, size in slices(len(numbers), sum(len(cell) for cell in chain(*cells) if isinstance(cell, str))):
            own = {position: column[part] for position, column in enumerate(cells)}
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
    keys = new_header([named.get(column, "") for column in used]).keys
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


def writer(added: Iterable[str], _sources: object) -> Callable[[IO[bytes], IO[bytes]], None]:
    return partial(_write, added)


def _write(added: Iterable[str], draft: IO[bytes], stream: IO[bytes]) -> None:
    """A sheet with a row for each line of JSON in the draft."""
    names = list(dict.fromkeys(name for line in draft for name in read_object(line.decode()))) or list(added)
    draft.seek(0)
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"
    with closing(sheet):
        for number, row in enumerate(chain([names], (map(read_object(line.decode()).get, names) for line in draft)), 1):
            if number > MOST_ROWS or len(names) > MOST_COLUMNS:
                raise InputError(f"a sheet holds at most {MOST_ROWS:,} rows of {MOST_COLUMNS:,} columns")
            sheet.append([_new_cell(sheet, value, number) for value in row])
    book.save(stream)


def _new_cell(sheet: Any, value: Any, row: int) -> Any:
    if isinstance(value, dict) and _FORMAT in value:
        cell = WriteOnlyCell(sheet, value["value"])
        cell.number_format = value[_FORMAT]
        return cell
    # Excel keeps only 15 digits, so a longer id is written as text.
    if value is None or (isinstance(value, int) and abs(value) < 10**15) or isinstance(value, float):
        return value
    text = value if isinstance(value, str) else to_json(value)
    text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    if len(text) > MOST_CELL_CHARS:
        raise InputError(f"row {row:,} has a text of {len(text):,} characters, and a cell holds {MOST_CELL_CHARS:,}")
    cell = WriteOnlyCell(sheet, text)
    if cell.data_type != "s":  # it was taken for a formula or an error
        cell.data_type, cell.quotePrefix = "s", True
    return cell
