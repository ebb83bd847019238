"""Writing records out again. The reductions are given, so that the right bytes are known."""

import csv
import io
import json
import random

import pytest

from lm.errors import InputError
from reducer.formats.block import refuse
from reducer.formats.reading import read_blocks
from reducer.formats.sources import find_sources
from reducer.formats.table import one_table


@pytest.fixture
def rewrite(tmp_path):
    def rewrite(files, how, reduce=str.upper, reject=refuse, keep_mark=False):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content.encode())
        blocks = read_blocks(find_sources([tmp_path / name for name in files]), ["text"], "utf-8", unwrap=True)
        written = ""
        for block in one_table(blocks, keep_mark=keep_mark) if how == "table" else blocks:
            parsed = block.parse(reject)
            results = [{"reduced": reduce(text)} if how == "jsonl" else reduce(text) for text in parsed.columns[0]]
            results = {"reduced": results} if how == "table" else results
            written += getattr(block, f"as_{how}")(parsed, results)
        return written

    return rewrite


def test_lines_keep_their_ends_and_files_do_not_run_together(rewrite):
    assert rewrite({"a.txt": "a\r\n\r\nb\rc\nd", "b.txt": "e"}, "text") == "A\r\n\r\nB\rC\nD\nE"


def test_json_values_stay_as_written(rewrite):
    assert rewrite({"a.jsonl": ' {"n":1.10, "big":1e999, "text":"\\u00e1" } \r\n\n'}, "jsonl") == (
        '{"n":1.10, "big":1e999, "text":"\\u00e1" , "reduced": "Á"}\n'
    )


def test_an_earlier_reduction_is_kept(rewrite):
    assert rewrite({"a.jsonl": '{"reduced": "x", "text": "a"}'}, "jsonl") == (
        '{"reduced": "x", "text": "a", "reduced_2": "A"}\n'
    )
    assert rewrite({"a.csv": 'reduced,text\nx,"a,b"\n'}, "table") == 'reduced,text,reduced_2\nx,"a,b","A,B"\n'


def test_a_record_with_line_breaks_gives_one_line_of_text(rewrite):
    assert rewrite({"a.jsonl": '{"text": "a\\r\\nb\\nc"}'}, "text") == "A B C\n"


def test_a_table_keeps_its_title_quoting_empty_rows_and_line_ends(rewrite):
    content = '\ufeffTin;\r\n\r\nid;text\r\n"007";a, b\r\n;\r\n\r\n2;"c;d"\r\n3\r\n4;e;;'
    expected = 'Tin;\r\n\r\nid;text;reduced\r\n"007";a, b;A, B\r\n;;\r\n\r\n2;"c;d";"C;D"\r\n3;;\r\n4;e;E\r\n'
    assert rewrite({"a.csv": content}, "table") == expected
    assert rewrite({"a.csv": content}, "table", keep_mark=True) == "\ufeff" + expected


def test_a_lone_column_with_bare_commas_becomes_a_sound_table(rewrite):
    assert rewrite({"a.csv": "text\na, b\n"}, "table") == 'text,reduced\n"a, b","A, B"\n'


def test_tsv_is_quoted_only_if_it_was(rewrite):
    assert rewrite({"a.tsv": 'id\ttext\n1\t"a", b\n2\t"""a"", b"\n'}, "table").splitlines()[1:] == [
        '1\t"a", b\t"A", B',
        '2\t"""a"", b"\t"""A"", B"',
    ]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_random_tables_read_back_with_the_csv_module(rewrite, delimiter):
    chance = random.Random(3)
    texts = ["".join(chance.choices(["a", " ", '"', ",", ";", "\n"], k=chance.randrange(6))) for _ in range(3000)]
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([["id", "text"], *(["1", text] for text in texts)])
    written = rewrite({"a.csv": stream.getvalue()}, "table")
    rows = list(csv.reader(io.StringIO(written, newline=""), delimiter=delimiter))
    assert rows == [["id", "text", "reduced"], *(["1", text, text.upper()] for text in texts)]


@pytest.mark.parametrize(
    ("text", "reduction", "cell"),
    [
        ("Gõ =SUM(A1) vào ô", "=SUM(A1)", "'=SUM(A1)"),
        ("Gọi +84 123", "+84 123", "'+84 123"),
        ("Hỏi @lan nhé", "@lan", "'@lan"),
        ("Lạnh tới -2 độ", " -2 độ", "' -2 độ"),
        (" -2 độ là lạnh", "-2 độ", "'-2 độ"),
        ("- Con đi đâu đấy?", "- Con đi đâu?", "- Con đi đâu?"),
        ("Đúng là a = b", "a = b", "a = b"),
    ],
)
def test_plain_text_never_becomes_a_formula(rewrite, text, reduction, cell):
    assert rewrite({"a.csv": f"id,text\n1,{text}\n"}, "table", lambda _: reduction).endswith(f",{text},{cell}\n")


def test_tables_share_one_header_or_are_refused(rewrite):
    files = {"a.csv": "id,text\n1,a", "empty.csv": "", "b.csv": "Tin\r\nid,text\r\n2,b\r\n"}
    assert rewrite(files, "table") == "id,text,reduced\n1,a,A\n2,b,B\n"
    with pytest.raises(InputError, match=r"c\.csv: its columns"):
        rewrite(files | {"c.csv": "text,id\nc,3\n"}, "table")


def test_a_table_as_jsonl_loses_no_column(rewrite):
    record = json.loads(rewrite({"a.csv": "id,text,id\n1,a,2\n"}, "jsonl"))
    assert record == {"id": "1", "text": "a", "id_3": "2", "reduced": "A"}


def test_reading_goes_on_after_a_rejected_row(rewrite):
    problems = []
    written = rewrite({"a.csv": 'id,text\n1,"a\n2,b\n3,c,d\n4,e\n'}, "table", reject=problems.append)
    assert written == "id,text,reduced\n2,b,B\n4,e,E\n"
    assert [problem.split(":")[0][-6:] for problem in problems] == ["line 2", "line 4"]
