import bz2
import csv
import gzip
import io
import json
import lzma
import random
import unicodedata

import pytest

from lm.errors import InputError
from reducer.formats import decoding, table
from reducer.formats.reading import read_records, read_texts

TEXTS = ["Mẹ đi chợ, mua cá; mua rau.", 'Bé hỏi: "Mấy giờ rồi?"', "Trời mưa 🌧."]


def as_table(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return stream.getvalue()


ROWS = [["id", "text"], *([str(number), text] for number, text in enumerate(TEXTS))]
CLEAN = {
    "a.txt": "".join(text + "\n" for text in TEXTS),
    "a.jsonl": "".join(json.dumps({"id": 1, "text": text}, ensure_ascii=False) + "\n" for text in TEXTS),
    "a.csv": as_table(ROWS),
    "a.tsv": as_table(ROWS, delimiter="\t"),
}
SAVED = {
    "clean": str.encode,
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16-le": lambda text: ("\ufeff" + text).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
}


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize("chunk", [1, 5, 1 << 16])
@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", CLEAN)
def test_everyday_files_read_like_clean_ones(write, monkeypatch, name, saved, chunk):
    monkeypatch.setattr(decoding, "CHUNK_BYTES", chunk)
    monkeypatch.setattr(table, "CHUNK_BYTES", chunk)
    assert list(read_texts([write(name, SAVED[saved](CLEAN[name]))])) == TEXTS


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".XZ", lzma), (".bz2", bz2)])
def test_compressed_files(write, suffix, module):
    data = module.compress(CLEAN["a.jsonl"].encode())
    assert list(read_texts([write("a.JSONL" + suffix, data)])) == TEXTS
    for damaged in data[:-12], b"not compressed at all":
        with pytest.raises(InputError, match=r"bad\.jsonl"):
            list(read_texts([write("bad.jsonl" + suffix, damaged)]))


def test_a_mark_wins_over_the_named_encoding(write):
    assert list(read_texts([write("a.txt", "Đi ăn".encode("cp1258"))], encoding="cp1258")) == ["Đi ăn"]
    assert list(read_texts([write("b.txt", "Đi ăn".encode("utf-8-sig"))], encoding="cp1258")) == ["Đi ăn"]


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (b"a\r\nb\r\n" + "Đi ăn".encode("cp1258"), "utf-8", "line 3: not utf-8 text.*--encoding"),
        (b"a\n" * 50_000 + b"\xff", "utf-8", "line 50001: not utf-8"),
        ("a\nđ".encode()[:-1], "utf-8", "line 2: not utf-8"),
        ("abc".encode("utf-16-le"), "utf-8", "line 1: holds a NUL.*--encoding utf-16-le"),
        ("abc".encode("utf-16-le"), "utf-16", "utf-16-le"),
        (b"abc", "klingon", "--encoding klingon"),
        (b"abc", "hex", "--encoding hex"),
    ],
    ids=range(7),
)
def test_bytes_that_do_not_fit_name_the_line_and_the_option(write, content, encoding, message):
    with pytest.raises(InputError, match=message):
        list(read_texts([write("a.txt", content)], encoding=encoding))


def test_a_line_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_LINE_CHARS", 100_000)
    assert len(list(read_texts([write("a.txt", "a\n" * 100_000)]))) == 100_000
    with pytest.raises(InputError, match="line 2: longer than the limit"):
        list(read_texts([write("a.txt", "a\n" + "b" * 200_000)]))


def test_plain_text_keeps_blank_lines_and_is_unwrapped_only_on_request(write):
    line = "Trời đã tối hẳn từ lâu mà lũ trẻ trong xóm vẫn còn mải chơi"
    path = write("a.txt", f"{line}\nở sân.\n\na\u2028b\n")
    assert list(read_texts([path])) == [line, "ở sân.", "", "a\u2028b"]
    assert list(read_texts([path], unwrap=True)) == [f"{line} ở sân.", "", "a\u2028b"]


@pytest.mark.parametrize(
    "content",
    [
        as_table(ROWS, delimiter=";"),
        as_table(ROWS, quoting=csv.QUOTE_ALL),
        "sep=;\n" + as_table(ROWS, delimiter=";"),
        "Tin tuần này, bản nháp\n\n" + as_table(ROWS, delimiter=";"),
        as_table([["Tin tuần này", ""], ["", ""], *ROWS[:2], [], ["", ""], *ROWS[2:], ["", ""]]),
        as_table([["số\nthứ tự", " Text "], *ROWS[1:]]),
        as_table([[*row, "", ""] for row in ROWS]),
        as_table([row[1:] for row in ROWS]),
        "text\n" + CLEAN["a.txt"],
        as_table(ROWS, delimiter="\t").replace("\t", "; ").replace(TEXTS[0], f'"{TEXTS[0]}"'),
    ],
    ids=range(10),
)
def test_tables_as_spreadsheets_save_them(write, content):
    assert list(read_texts([write("a.csv", content)])) == TEXTS


def test_a_column_is_found_in_either_unicode_form(write):
    path = write("a.csv", unicodedata.normalize("NFD", "mã,nội dung\n1,a\n"))
    assert list(read_records([path], fields=["nội dung", "mã"])) == [("a", "1")]


def test_tsv_without_quoting_keeps_its_quotation_marks_and_rows(write):
    texts = ['"Về thôi", mẹ nói.', '"Trời tối rồi.', "Về thôi.", 'Mai ta lại đi."', '"Chưa đóng']
    path = write("a.tsv", "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts))
    assert list(read_texts([path])) == texts


@pytest.mark.parametrize("delimiter", ",;\t")
def test_random_tables_agree_with_the_csv_module(write, delimiter):
    chance = random.Random(2)
    pieces = ["a", "ờ", " ", '"', ",", ";", "\n", "\r\n"]
    rows = [("x", *("".join(chance.choices(pieces, k=chance.randrange(6))) for _ in "ab")) for _ in range(9000)]
    path = write("a.csv", as_table([("id", "a", "b"), *rows], delimiter=delimiter))
    assert list(read_records([path], fields=["id", "a", "b"])) == rows


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n\n{"text": "b\n', "a.jsonl line 3: not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n' * 9000 + '{"body": "b"}', "line 9001: no field 'text'.*\"body\""),
        ("a.jsonl", '{"text": 5}', "line 1: field 'text' holds 5"),
        ("a.jsonl", "[" * 100_000, "line 1: nested too deeply"),
        ("a.json", '["a"]', "line 1: not a JSON object"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,c, d\n', "a.csv line 4: 3 cells under 2 columns"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "line 2: a quoted cell is not closed"),
        ("a.csv", "Tin\nid;body\n1;a\n", 'column \'text\' .found "id", "body".; see --field'),
        ("a.sbv", "1\n", "a.sbv: these subtitles are not supported"),
        ("a.odt", "PK", "a.odt: .*save it as .docx"),
    ],
    ids=range(10),
)
def test_bad_input_is_placed_and_explained(write, name, content, message):
    with pytest.raises(InputError, match=message):
        list(read_texts([write(name, content)]))


def test_plain_text_cannot_give_two_fields(write):
    with pytest.raises(InputError, match="plain text has no fields"):
        list(read_records([write("a.txt", "a")], fields=["text", "topic"]))


def test_folders_are_read_in_order_and_other_files_are_mentioned(write, tmp_path, caplog):
    for name in "b/2.txt", "b/1.txt", "c.txt", "a.txt", ".hidden.txt", "photo.jpg":
        write(name, name)
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    assert list(read_texts([tmp_path])) == ["a.txt", "b/1.txt", "b/2.txt", "c.txt"]
    assert "photo.jpg" in caplog.text


def test_a_missing_file_or_empty_folder_is_reported_before_anything_is_read(write, tmp_path):
    (tmp_path / "empty").mkdir()
    for name in "missing.txt", "empty":
        with pytest.raises(InputError, match=name):
            next(read_texts([write("a.txt", "a"), tmp_path / name]))
