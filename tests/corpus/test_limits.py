"""Each record's own limit, and the pipe that serves another program."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import Workbook

from reducer.formats import requests

TEXT = "Sáng nay ban tổ chức đã trao ba bao gạo cho những hộ nghèo nhất trong xã."
FAST = "--effort", "fast"


@pytest.mark.parametrize(
    ("name", "options", "values", "limits", "said"),
    [
        ("n", [], [40, "40", 40.0, " 40 ", "40.0"], [{"max_chars": 40}] * 5, "5 limits in characters"),
        ("n", [], [0.5, 30, "0,5", "50%"], [{"ratio": 0.5}, {"max_chars": 30}, *[{"ratio": 0.5}] * 2], "3 limits as a"),
        ("n", ["--max-words", "9"], [6, None, ""], [{"max_words": 6}, *[{"max_words": 9}] * 2], "1 limit in words"),
        ("maxWords", [], [6, 12], [{"max_words": 6}, {"max_words": 12}], "2 limits in words"),
        ("Số từ", [], [6], [{"max_words": 6}], "1 limit in words"),
        ("keywords_width", [], [30], [{"max_chars": 30}], "1 limit in characters"),
        ("max_chars", ["--ratio", "1"], [30, None], [{"max_chars": 30}, {"ratio": 1}], "1 limit in characters"),
        ("ratio", [], [1, 0.4], [{"ratio": 1}, {"ratio": 0.4}], "2 limits as a ratio"),
    ],
)
def test_a_record_gets_what_its_limit_gives_alone(reduce, reducers, write_records, name, options, values, limits, said):
    write_records("in.jsonl", [{"text": TEXT, name: value} for value in values])
    result = reduce("in.jsonl", "--limit-field", name, "--format", "text", *FAST, *options)
    assert result.stdout.splitlines() == [reducers["viterbi"].reduce(TEXT, **limit).text for limit in limits]
    assert said in result.stderr


@pytest.mark.parametrize("name", ["in.csv", "in.json", "in.xlsx", "in.parquet"])
def test_every_kind_of_record_has_limits(reduce, refusal, reducers, name):
    rows = [{"text": TEXT, "n": 30}, {"text": TEXT, "n": -1}, {"text": None, "n": None}, {"text": TEXT, "n": 50}]
    Path("in.csv").write_text(f"text,N,id\n{TEXT},30\n{TEXT},-1\n,,3\n{TEXT},50\n", encoding="utf-8")
    Path("in.json").write_text(json.dumps(rows, indent=1))
    pq.write_table(pa.Table.from_pylist(rows), "in.parquet")
    book = Workbook()
    for row in [["text", "n"], *([*row.values(), 0] for row in rows)]:
        book.active.append(row)
    book.save("in.xlsx")
    assert "the limit in 'n' is '-1'" in refusal(name, "--limit-field", "n")
    assert "'width'" in refusal(name, "--limit-field", "width")
    reduce(name, "--limit-field", "n", "--skip-bad", *FAST, "-o", "out.parquet")
    first, missing, last = pq.read_table("out.parquet")["reduced"].to_pylist()
    assert [first, last] == [reducers["viterbi"].reduce(TEXT, max_chars=limit).text for limit in (30, 50)]
    assert not missing


@pytest.mark.parametrize(
    "value", [0, -3, 40.5, True, "many", [40], "1.000", "1,200", "nan", float("inf"), "150%", None]
)
def test_a_limit_that_is_wrong_or_ambiguous_is_a_bad_record(refusal, write_records, value):
    write_records("in.jsonl", [{"text": TEXT, "max_chars": value}])
    assert "in.jsonl line 1: " in refusal("in.jsonl", "--limit-field", "max_chars")


def test_plain_text_has_no_limits(refusal):
    Path("in.txt").write_text("a\n")
    assert "--limit-field is for records" in refusal("in.txt", "--limit-field", "n")


def test_a_piped_table_or_array_is_still_read_whole(reduce):
    options = "--limit-field", "n", *FAST
    assert reduce(*options, stdin="text,n\nMưa.,9\n").stdout.startswith("text,n,reduced")
    assert json.loads(reduce(*options, stdin='[\n{"text": "Mưa.", "n": 9}\n]').stdout)[0]["reduced"] == "Mưa."


GOOD = json.dumps({"id": 1, "text": TEXT, "n": 40}, ensure_ascii=False).encode()
BAD = [
    *(b"", b" \r", b"{", b"[1, 2]", b"[]", b"{}", b"null", b"oops, what", b"\xff\xc0", b"a\0b", b"a\rb", b"[" * 9999),
    *(b'{"id": 2, "text": "a\xe9", "n": 4}', b'{"text": "a", "n": 4} {}'),
]
BAD_OBJECTS = [{"id": 3}, {"id": 4, "text": 5, "n": 4}, {"id": 5, "text": TEXT}, {"id": 6, "text": TEXT, "n": "x"}]


@pytest.mark.parametrize("first", BAD, ids=range(len(BAD)))
def test_any_first_line_gets_its_reply(records_from, first):
    refused, answered = records_from("--limit-field", "n", *FAST, stdin=first + b"\n" + GOOD)
    assert list(refused) == ["error"] and len(answered["reduced"]) <= 40


def test_an_endless_request_gets_one_reply(records_from, monkeypatch):
    monkeypatch.setattr(requests, "MAX_LINE_CHARS", 1000)
    refused, answered = records_from("--limit-field", "n", *FAST, stdin=b"a" * 200_000 + b"\n" + GOOD)
    assert "longer than" in refused["error"] and answered["id"] == 1


def test_a_program_that_waits_for_each_reply_gets_it():
    command = [sys.executable, "-c", "from cli import main; main()", "--limit-field", "n", *FAST]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, env=environment, **pipes) as process, ThreadPoolExecutor(1) as reader:

        def ask(line):
            process.stdin.write(line + b"\n")
            process.stdin.flush()
            return json.loads(reader.submit(process.stdout.readline).result(timeout=180))

        try:
            for line in BAD:
                assert list(ask(line)) == ["error"]
                assert len(ask(GOOD + b"\r")["reduced"]) <= 40
            for request in BAD_OBJECTS:
                reply = ask(json.dumps(request).encode())
                assert reply.pop("error") and reply == request
            assert ask(b'{"text": null}')["reduced"] is None
            rest, summary = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, rest) == (0, b"")
    assert f"{len(BAD) + len(BAD_OBJECTS)} bad requests answered".encode() in summary
