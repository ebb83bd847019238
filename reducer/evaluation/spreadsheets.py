"""A judging sheet as an Excel workbook or as CSV. No cell of either runs as a formula."""

import csv
from collections.abc import Iterable, Mapping
from pathlib import Path

from lm.base.files import StrPath, replacing
from lm.errors import InputError
from reducer.formats.output import encode
from reducer.formats.table import never_a_formula
from reducer.text.controls import visible

_WIDTHS = (12, 70, 50, 9, 9, 14)


def write_sheet(path: StrPath, columns: list[str], rows: Iterable[list[str]], questions: Mapping[str, str]) -> None:
    """`rows` fill `columns`, and an empty column follows for each question."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".xlsx", ".csv"):
        raise InputError(f"{path}: a sheet's name must end with .xlsx or .csv")
    table = [
        [*columns, *questions],
        *([*(encode(visible(cell), None).decode() for cell in row), *[""] * len(questions)] for row in rows),
    ]
    with replacing(path) as draft:
        if suffix == ".xlsx":
            _write_workbook(draft, table, questions)
        else:
            with open(draft, "w", encoding="utf-8-sig", newline="") as stream:
                # Quoted throughout, so that a spreadsheet that splits at semicolons too finds no new cell in a text.
                csv.writer(stream, quoting=csv.QUOTE_ALL).writerows(map(never_a_formula, row) for row in table)


def _write_workbook(path: Path, table: list[list[str]], questions: Mapping[str, str]) -> None:
    from openpyxl import Workbook
    from openpyxl.comments import Comment
    from openpyxl.styles import Alignment, Font

    book = Workbook()
    sheet, wrapped = book.worksheets[0], Alignment(wrap_text=True, vertical="top")
    for number, row in enumerate(table, 1):
        for column, text in enumerate(row, 1):
            if text:
                cell = sheet.cell(number, column, text)
                cell.data_type, cell.quotePrefix, cell.alignment = "s", True, wrapped
    for cell, width in zip(sheet[1], _WIDTHS, strict=True):
        sheet.column_dimensions[cell.column_letter].width, cell.font = width, Font(bold=True)
        if cell.value in questions:
            cell.comment = Comment(questions[cell.value], "reduce", width=300)
    sheet.freeze_panes = "A2"
    book.save(path)
