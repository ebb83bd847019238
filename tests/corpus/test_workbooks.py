"""A sheet is read as CSV is, and its results go to a new table."""

import csv
import re
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from reducer.formats.reading import read_texts


def book_of(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def rewrite(pattern, replacement):
    with zipfile.ZipFile("in.xlsx") as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile("in.xlsx", "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, re.sub(pattern, replacement, part))


@pytest.fixture(autouse=True)
def workbook(reduce):
    rich = CellRichText("Mưa ", TextBlock(InlineFont(b=True), "rất"), " to.")
    rows = [
        ["Tin trong ngày"],
        [],
        [None, "Ngày", " Text ", "Mã"],
        [None, datetime(2024, 2, 1), rich, 912],
        [],
        [None, datetime(2024, 2, 1, 9, 30), 2024, 0.25, None, True],
        [None, None, "=1+1", "Một_x000D_\nhai"],
    ]
    book = book_of(cover=[["Ghi chú"]], news=rows, old=[["text"], ["Ẩn."]], blank=[])
    news, book["old"].sheet_state = book["news"], "hidden"
    news.merge_cells("A1:D1")
    news["D4"].number_format, news["D6"].number_format, news["C7"].data_type = "0000", "0%", "s"
    book.save("in.xlsx")
    rewrite('<dimension ref="[^"]*"', '<dimension ref="A1:A1"')


def test_a_real_sheet_is_read(records_from, reduce):
    records = records_from("segment", "in.xlsx", "--format", "jsonl")
    assert [list(record.values())[:-1] for record in records] == [
        ["2024-02-01", "Mưa rất to.", "0912", None],
        ["2024-02-01 09:30:00", 2024, 0.25, True],
        [None, "=1+1", "Một\r\nhai", None],
    ]
    assert list(read_texts(["in.xlsx"])) == ["Mưa rất to.", "2024", "=1+1"]
    assert "without that column: cover" in reduce("segment", "in.xlsx").stderr


def test_text_stays_text_and_numbers_keep_their_formats(reduce):
    before = Path("in.xlsx").read_bytes()
    reduce("in.xlsx", "--ratio", "1", "-o", "out.xlsx")
    sheet = load_workbook("out.xlsx").active
    assert [cell.value for cell in sheet[1]] == ["Ngày", "Text", "Mã", None, "reduced", "risk", "status"]
    assert (sheet["A2"].value, sheet["C2"].value, sheet["C2"].number_format) == (datetime(2024, 2, 1), 912, "0000")
    assert [(sheet[place].value, sheet[place].data_type) for place in ("B4", "E4")] == [("=1+1", "s")] * 2
    assert list(read_texts(["out.xlsx"], field="mã"))[2] == "Một\r\nhai"

    reduce("in.xlsx", "--ratio", "1", "-o", "out.csv")
    with open("out.csv", encoding="utf-8", newline="") as stream:
        rows = list(csv.reader(stream))
    assert (rows[0][0], rows[3][1], rows[3][4]) == ("\ufeffNgày", "'=1+1", "'=1+1")
    assert Path("in.xlsx").read_bytes() == before


def test_the_workbook_is_never_written_back(refusal):
    assert "both an input and the output" in refusal("in.xlsx", "-o", "in.xlsx")


def test_sheets_make_one_table_that_names_them(reduce):
    book_of(one=[["id", "text"], [1, "a"]], two=[["Text", "note"], ["b", "c"]]).save("in.xlsx")
    lines = ["id,text,note,sheet,segmented", "1,a,,one,a", ",b,c,two,b"]
    assert reduce("segment", "in.xlsx").stdout.splitlines() == lines


def test_a_formula_gives_its_value_or_is_named(reduce, refusal):
    book_of(one=[["text", "sum"], ['="a"', "=1+1"]]).save("in.xlsx")
    assert "in.xlsx, sheet 'one', row 2: column 'text' holds a formula without" in refusal("segment", "in.xlsx")
    rewrite(r'<c r="A2"><f>"a"</f><v ?/?>(</v>)?', '<c r="A2" t="str"><f>"a"</f><v>a</v>')
    assert reduce("segment", "in.xlsx").stdout.splitlines()[1] == "a,'=1+1,a"


def test_what_cannot_be_read_gets_one_line(refusal):
    assert "no header row names the column 'body'" in refusal("in.xlsx", "--field", "body")
    rewrite("</sheetData>", "")
    assert "in.xlsx: not an Excel workbook, or damaged" in refusal("in.xlsx")
    Path("in.xlsx").write_text("text\na\n")
    assert "in.xlsx: not an Excel workbook, or damaged" in refusal("in.xlsx")


def test_a_new_sheet_is_readable_as_it_opens(reduce, write_records):
    write_records("in.jsonl", [{"text": "mưa to " * 20, "note": "- a", "x": float("inf"), "y": float("nan")}])
    reduce("segment", "in.jsonl", "-o", "out.xlsx")
    sheet = load_workbook("out.xlsx").active
    assert (sheet.column_dimensions["A"].width, sheet["A2"].alignment.wrap_text) == (60, True)
    assert (sheet["B2"].quotePrefix, sheet["C2"].value, sheet["D2"].value) == (True, "Infinity", None)


def test_any_records_make_a_workbook_or_are_refused(reduce, refusal, write_records):
    odd = "a\x01 _x0041_ \r\n"
    write_records("in.jsonl", [{"text": "a", "id": 2**60, "odd": odd}, {"text": "b", "tags": ["c"], "odd": "#N/A"}])
    reduce("segment", "in.jsonl", "-o", "out.xlsx")
    assert list(read_texts(["out.xlsx"], field="odd")) == [odd, "#N/A"]
    sheet = load_workbook("out.xlsx").active
    assert (sheet["B2"].value, sheet["C3"].data_type, sheet["E3"].value) == (str(2**60), "s", '["c"]')
    write_records("in.jsonl", [{"text": "a", "long": "b" * 40_000}])
    assert "out.xlsx: row 2 of column 'long' has a text of 40,000" in refusal("segment", "in.jsonl", "-o", "out.xlsx")
