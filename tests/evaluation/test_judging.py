import csv
import json
from pathlib import Path

import openpyxl
import pytest

MAKE = ["sheet", "--source", "source.txt", "--reference", "right.txt", "alpha.txt", "beta.txt", "-o"]
MARKS = {"tốt": ["1", "1", "8"], "sai": ["1", "0", ""], "hỏng": ["0", "", ""], "đúng": ["1", "1", "9,5"]}


@pytest.fixture(autouse=True)
def files(reduce):
    columns = {"source": "câu " * 4, "alpha": "tốt tốt sai hỏng", "beta": "tốt hỏng hỏng hỏng", "right": "đúng " * 4}
    for name, words in columns.items():
        Path(f"{name}.txt").write_text("".join(f"{word} {k}\n" for k, word in enumerate(words.split())), "utf-8")


def rows(name):
    if name.endswith(".xlsx"):
        return [list(row) for row in openpyxl.load_workbook(name).active.values]
    with open(name, encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


def fill(name, copy, marks):
    header, *items = rows(name)
    table = [header, *(row[:3] + marks[row[2].split()[0]] for row in reversed(items))]
    if copy.endswith(".xlsx"):
        book = openpyxl.Workbook()
        for row in table:
            book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
        book.save(copy)
    else:
        with open(copy, "w", encoding="utf-8", newline="") as stream:
            csv.writer(stream, delimiter=";").writerows(table)
    return copy


@pytest.mark.parametrize("name", ["s.xlsx", "s.csv"])
def test_a_sheet_is_blind_and_its_marks_come_back_to_their_systems(reduce, name):
    reduce(*MAKE, name)
    table = rows(name)
    assert len(table) == 1 + 10  # the systems agree on two sentences
    assert "alpha" not in str(table) and "reference" not in str(table)
    assert len({[row[2] for row in table if row[1] == f"câu {k}"].index(f"đúng {k}") for k in range(4)}) > 1

    sheets = [fill(name, "one.csv", MARKS), fill(name, "two.xlsx", MARKS | {"sai": ["1", "1", "2"]})]
    lines = reduce("tally", "--key", "s.key.json", "--format", "json", *sheets).stdout.splitlines()
    assert [list(json.loads(line).values()) for line in lines] == [
        ["alpha", 8, 6 / 8, 5 / 6, 34 / 5, 5 / 8, 3 / 4],
        ["beta", 8, 2 / 8, 1, 8, 2 / 8, 1],
        ["(reference)", 8, 1, 1, 9.5, 1, 1],
    ]
    assert reduce("tally", "--key", "s.key.json", "one.csv").stdout.splitlines()[1].split() == (
        ["alpha", "4", "75.0%", "66.7%", "50.0%", "8.00", "-"]
    )


def test_no_cell_is_a_formula(reduce):
    texts = ["=1+1", "+SUM(A1)", "-2+3", " @A1", "a;=1+1\x1b", "\t=1"]
    Path("hostile.txt").write_text("\n".join(texts))
    for name in "a.csv", "b.xlsx":
        reduce("sheet", "--source", "hostile.txt", "hostile.txt", "-o", name)
    assert {row[1] for row in rows("a.csv")[1:]} == {"a;=1+1\\x1b" if ";" in text else "'" + text for text in texts}
    assert all(row[2][0] in "'a" for row in rows("a.csv")[1:])
    cells = [cell for row in openpyxl.load_workbook("b.xlsx").active for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s"}
    assert "=1+1" in [cell.value for cell in cells]


def test_mistakes_get_one_line(reduce, refusal):
    reduce(*MAKE, "s.csv")
    reduce(*MAKE, "other.csv", "--seed", "1")
    tally = ["tally", "--key", "s.key.json"]
    assert "exists" in refusal(*MAKE, "s.csv")
    assert "must end with .xlsx or .csv" in refusal(*MAKE, "t.ods")
    assert not Path("t.key.json").exists()
    assert "has no marks" in refusal(*tally, "s.csv")
    assert "another sheet's" in refusal(*tally, fill("other.csv", "f.csv", MARKS))
    assert "syntax is '2'" in refusal(*tally, fill("s.csv", "f.csv", MARKS | {"sai": ["2", "", ""]}))
    assert "fact is empty" in refusal(*tally, fill("s.csv", "f.csv", MARKS | {"sai": ["1", "", ""]}))
    assert "named twice" in refusal(*tally, "f.csv", "./f.csv")
    Path("f.csv").write_text(Path(fill("s.csv", "f.csv", MARKS)).read_text("utf-8").replace("sai", "đúng"), "utf-8")
    assert "sorted without its item" in refusal(*tally, "f.csv")
    assert "not a key" in refusal("tally", "--key", "s.csv", "s.csv")
    Path("cut.xlsx").write_bytes(b"PK")
    assert "damaged" in refusal(*tally, "cut.xlsx")
