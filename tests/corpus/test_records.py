"""Other people's fields, rows and digits come back as they were."""

import csv
import gzip
import io
import json
import math
import random
from pathlib import Path

import pytest

from lm.errors import InputError
from reducer.formats import decoding, jsonl, sniffing, table
from reducer.formats.reading import read_texts

TEXT = "Hôm qua, giá vàng đã tăng rất mạnh."
WHOLE = ("--ratio", "1")


def write(name, content):
    Path(name).write_bytes(content.encode())
    return name


def rows_of(text, delimiter=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


@pytest.mark.parametrize("title", ["", "Tin tuần này\n\n"])
@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("field", ["text", "nội dung"])
def test_a_piped_table_is_read_as_one(reduce, title, delimiter, field):
    piped = f'{title}id{delimiter}{field}\n17{delimiter}"{TEXT}"\n'
    header, row = rows_of(reduce("--field", field, "--max-words", "4", stdin=piped).stdout, delimiter)[-2:]
    assert header == ["id", field, "reduced", "risk", "status"]
    assert row[:2] == ["17", TEXT] and len(row[2].split()) <= 4


@pytest.mark.parametrize(
    "piped", [f'id,noi_dung\n17,"{TEXT}"\n', f'17,"{TEXT}"\n18,"{TEXT}"\n', f"mã số;nội dung\nA1;{TEXT}\n"]
)
def test_a_piped_table_without_the_column_is_refused(reduce, refusal, piped):
    assert "--field" in refusal(stdin=piped)
    assert reduce("--input-format", "text", *WHOLE, stdin=piped).stdout == piped


@pytest.mark.parametrize(
    "text",
    [
        "Hôm qua,giá vàng đã tăng rất mạnh.\nHôm nay,giá vàng lại giảm sâu.\n",
        "1,5 triệu người đã tới đây.\n2,5 triệu người đã về quê.\n",
        "Chào anh,\nEm gửi anh bản thảo,\n",
        "Lan, Mai\nHai bạn ấy đã tới rồi, anh ạ.\n",
        "1,2,3\n4,5,6\n",
        "Nó nhận ảnh, text, và cả phim nữa.\n",
        "[Nhạc] Trời mưa rất to.\n",
        "{tên} đã gửi một tin nhắn.\n",
        "| id | text |\n|---|---|\n",
    ],
)
def test_prose_is_not_taken_for_records(text):
    assert sniffing.text_format(text.splitlines(keepends=True), "text") == "text"


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_gives_an_array(reduce, indent):
    records = [{"id": 1, "text": TEXT}, {"id": [2, {}], "text": None}]
    array = json.dumps(records, indent=indent, ensure_ascii=False)
    for result in reduce(*WHOLE, stdin=array), reduce(*WHOLE, write("a.json", array)):
        written = json.loads(result.stdout)
        assert [{key: each[key] for key in ("id", "text")} for each in written] == records
        assert [each["reduced"] for each in written] == [TEXT, None]
    assert json.loads(reduce(stdin="[]").stdout) == []
    assert json.loads(reduce(*WHOLE, stdin=json.dumps(records[0], indent=indent)).stdout)["reduced"] == TEXT


@pytest.mark.parametrize("chunk", [1, 7, 1 << 16])
def test_random_arrays_agree_with_the_json_module(reduce, monkeypatch, chunk):
    for module in decoding, jsonl:
        monkeypatch.setattr(module, "CHUNK_BYTES", chunk)
    chance = random.Random(chunk)
    for indent in None, 0, 2:
        texts = ["".join(chance.choices('ờ ,[]{}"\\\n', k=chance.randrange(9))) for _ in range(100)]
        array = json.dumps([{"n": [1.5, {}], "text": text} for text in texts], indent=indent, ensure_ascii=False)
        assert list(read_texts([write("a.json", array)])) == texts


@pytest.mark.parametrize(
    ("piped", "message"),
    [
        ('[{"text": "a"},\n{"text": "b"}\n', "not valid JSON"),
        ('[{"text": "a"},\n{"text": b}]', "line 2: not valid JSON"),
        ('[\n{"text": "a"},\n{"body": "b"}]', "line 3: no field 'text'"),
        (f'["{TEXT}", "b"]', "--field"),
        ('{"data": [{"text": "a"}]}', "--field"),
    ],
)
def test_other_json_is_never_cut_as_prose(refusal, piped, message):
    assert message in refusal(stdin=piped)


@pytest.mark.parametrize(
    "content",
    [
        "id,noi_dung,loai\n1,Giá vàng đã tăng rất mạnh.,text\n2,Trời mưa rất to.,video\n",
        ",noi_dung,loai\n0,Giá vàng tăng,video\n1,Trời mưa,Text\n",
        "Báo cáo\n\nnoi_dung;loai\ngiá vàng tăng;text\n",
        'id,noi_dung\n1,"một\ntext\nhai"\n',
        "loai\nvideo\ntext\n",
    ],
)
def test_a_data_row_is_never_the_header(refusal, content):
    assert "no header row names the column 'text'" in refusal(write("a.csv", content))


@pytest.mark.parametrize(
    "title", ["Tin tuần này, bản nháp\n", "Ngày xuất:,01/02/2024\n", "Người lập,Lan\n\n", "Tin,\n"]
)
def test_titles_and_notes_may_stand_above_the_header(reduce, title):
    assert list(read_texts([write("a.csv", f"{title}id,text\n1,a\n")])) == ["a"]


def test_fields_digits_and_nulls_are_kept(reduce):
    line = f'{{"text":"{TEXT}","sentences":["a"],"reduced":"sửa tay","p":0.12345678901234567890,"q":1e999}}'
    result = reduce(*WHOLE, write("a.jsonl", f'{line}\n{line}\n{{"text":null}}\n{{"text":NaN}}\n'))
    first, _, null, nan = result.stdout.splitlines()
    assert first.startswith(line[:-1])
    assert list(json.loads(first))[-2:] == ["reduced_2", "sentences_2"]
    assert json.loads(null) == {"text": None, "reduced": None, "sentences": []}
    assert json.loads(nan)["reduced"] is None
    assert result.stderr.count("'reduced_2'") == result.stderr.count("'sentences_2'") == 1


def test_a_column_of_ours_is_numbered_and_announced(reduce):
    result = reduce(*WHOLE, write("a.csv", f"text;Status;reduced\n{TEXT};mới;tay\n"))
    header, row = rows_of(result.stdout, ";")
    assert header == ["text", "Status", "reduced", "reduced_2", "risk", "status_2"]
    assert row == [TEXT, "mới", "tay", TEXT, "0,0000", "ok"]
    assert "'status_2'" in result.stderr
    record = json.loads(reduce(*WHOLE, "a.csv", "--format", "jsonl").stdout)
    assert (record["reduced"], record["reduced_2"]) == ("tay", TEXT)


def test_missing_values_pass_through_the_api(reducers):
    class NAType:  # as pandas names it
        pass

    items = [TEXT, None, math.nan, NAType(), TEXT]
    results = list(reducers["viterbi"].reduce_many(iter(items), ratio=1))
    assert [results[0].text, *results[1:4], results[4].text] == items
    with pytest.raises(InputError, match="item 1 is 7"):
        list(reducers["viterbi"].reduce_many([TEXT, 7]))


def test_an_option_given_twice_is_refused(reduce, refusal):
    assert "--field is given more" in refusal("train-lm", "--field", "title", "--field=body", "-o", "a.arpa")
    assert "--output is given more" in refusal("-o", "a", "--output", "b")
    assert "--by-topic or --pooled" in refusal("train-topics", "--pooled", "--by-topic", "-o", "m")
    assert reduce(*WHOLE, *WHOLE, "--keep", "a", "--keep", "b", stdin=TEXT).stdout == TEXT


def test_segment_keeps_records(reduce):
    write("a.jsonl", '{"id": 1, "body": "Học sinh đi học. Trời mưa."}\n{"id": 2, "body": ""}\n')
    reduce("segment", "--field", "body", "a.jsonl", "-o", "out.jsonl")
    records = map(json.loads, Path("out.jsonl").read_bytes().splitlines())
    assert [(each["id"], each["segmented"]) for each in records] == [(1, "Học_sinh đi học .\nTrời mưa ."), (2, "")]
    assert reduce("segment", "--field", "body", "a.jsonl", "--format", "text").stdout.count("\n") == 2
    assert reduce("segment", stdin="id,text\n1,Học sinh\n").stdout == "id,text,segmented\n1,Học sinh,Học_sinh\n"


def test_an_array_of_many_batches_is_one_array(reduce):
    write("a.jsonl", "".join(json.dumps({"id": n, "text": "a", "more": "x" * 999}) + "\n" for n in range(400)))
    reduce("segment", "a.jsonl", "-o", "out.json.gz")
    assert [each["id"] for each in json.loads(gzip.decompress(Path("out.json.gz").read_bytes()))] == list(range(400))


def test_a_very_wide_table_loses_no_column(reduce):
    names = ["text", "a_4", *["a"] * 20_000, *(f"c{number}" for number in range(20_000))]
    write("a.csv", ",".join(names) + "\n" + ",".join(map(str, range(len(names)))) + "\n")
    record = json.loads(reduce("segment", "a.csv", "--format", "jsonl").stdout)
    assert list(record.values())[:-1] == list(map(str, range(len(names))))


@pytest.mark.parametrize("row", ['a"\t"b\n', '1\t"a ""b\n', '"\t"\t"\n'])
def test_stray_quotes_are_read_a_bounded_number_of_times(reduce, monkeypatch, row):
    read, parse = [], table._quoted_cells
    monkeypatch.setattr(
        table, "_quoted_cells", lambda lines, *rest: parse((read.append(line) or line for line in lines), *rest)
    )
    rows = list(table._rows(iter([row] * 1001), "\t", spaced=False, number=1))
    assert "".join(text for _, text, _ in rows) == row * 1001
    assert len(read) <= 3 * 1001


def test_under_per_document_each_text_file_is_one_record(reduce, records_from):
    first, second = "Mưa to.\n\nĐường ngập.", "Nắng.\nGió.\n"
    for name, text in ("a.txt", first), ("empty.txt", ""):
        with open(name, "wb") as stream:
            stream.write(text.encode())
    command = "a.txt", "empty.txt", "-", "--per", "document", "--ratio", "1"
    assert reduce(*command, stdin=second).stdout == f"{first}\n{second}"
    records = records_from(*command, "--format", "jsonl", stdin=second)
    assert [record["reduced"] for record in records] == [first, second.rstrip()]
