"""`reduce score` over corpora."""

import csv
import json
from pathlib import Path

import pytest

from reducer.evaluation import reports
from reducer.jobs.scoring import Scoring

LIKELY, UNLIKELY = 10 ** (1.2 / 3), 10 ** (2.7 / 3)  # of "mưa to" and "to mưa"
TEXTS = ["mưa to", "to mưa", None, " ", "mưa to\nmưa to"]


@pytest.fixture
def score(small_model):
    return "score", "--lm", small_model, "--segmented"


def test_records_gain_three_fields(records_from, write_records, score):
    write_records("in.jsonl", [{"text": text} for text in TEXTS])
    records = records_from(*score, "in.jsonl")
    assert [each["perplexity"] for each in records] == pytest.approx([LIKELY, UNLIKELY, None, None, LIKELY])
    assert [(each["words"], each["unknown"]) for each in records] == [(2, 0), (2, 0), (None, None), (0, 0), (4, 0)]
    write_records("in.jsonl", [{"text": text} for text in TEXTS if text])  # which are written in a quicker way
    assert records_from(*score, "in.jsonl") == [each for each in records if each["text"]]


def test_lines_and_format_text_give_the_columns(reduce, write_records, score):
    write_records("in.jsonl", [{"text": "mưa to"}, {"text": "nắng"}])
    result = reduce(*score, stdin="mưa to\nnắng")
    assert (
        result.stdout == reduce(*score, "in.jsonl", "--format", "text").stdout == "-1.200000\t2\t0\n-2.900000\t1\t1\n"
    )
    assert result.stderr.startswith("reduce: perplexity 6.6069 (sentences: 2, words: 3, unknown words: 1")


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        (["--max-perplexity", "5"], [0, 4]),
        (["--min-perplexity", "5"], [1]),
        (["--min-perplexity", "0", "--max-perplexity", "inf"], [0, 1, 4]),
    ],
)
def test_thresholds_keep_records_and_count_them(reduce, write_records, score, options, kept):
    write_records("in.jsonl", [{"id": number, "text": text} for number, text in enumerate(TEXTS)])
    summary = reduce(*score, "in.jsonl", *options, "-o", "out.json").stderr
    assert [each["id"] for each in json.loads(Path("out.json").read_bytes())] == kept
    assert f"kept {len(kept)} of 5 records" in summary and f"dropped {5 - len(kept)} (2 empty)" in summary


def test_an_array_is_valid_whichever_batches_are_dropped(reduce, write_records, score, monkeypatch):
    monkeypatch.setattr(Scoring, "batch_chars", 1)
    for name, text in ("likely.jsonl", "mưa to"), ("other.jsonl", "to mưa"):
        write_records(name, [{"text": text}])
    files = ["other.jsonl", "likely.jsonl"] * 2 + ["other.jsonl"]
    for most, count in ("5", 2), ("1", 0):
        output = reduce(*score, *files, "--max-perplexity", most, "--format", "json", "-j", "1").stdout
        assert len(json.loads(output)) == count


@pytest.mark.parametrize("how", [["--segmented"], []])
def test_surviving_lines_come_byte_for_byte(reduce, small_model, how):
    Path("in.txt").write_bytes("\ufeffto mưa\n mưa\tto \r\n\nto mưa\nmưa  to".encode())
    options = "score", "--lm", small_model, *how, "--max-perplexity", "5"
    assert reduce(*options, "in.txt").stdout_bytes == "\ufeff mưa\tto \r\nmưa  to".encode()
    assert reduce(*options, "in.txt", "in.txt").stdout_bytes == " mưa\tto \r\nmưa  to\n mưa\tto \r\nmưa  to".encode()


def test_a_table_keeps_its_header_and_its_decimal_comma(reduce, score):
    for most, rows in ("5", [["1", "mưa to", "2,5119", "2", "0"]]), ("1", []):
        output = reduce(*score, "--max-perplexity", most, stdin="id;text\n1;mưa to\n2;to mưa\n3;\n").stdout
        header = ["id", "text", "perplexity", "words", "unknown"]
        assert list(csv.reader(output.splitlines(), delimiter=";")) == [header, *rows]


def test_an_impossible_word_still_gives_valid_json(records_from, score):
    Path("m.arpa").write_bytes(Path("m.arpa").read_bytes().replace(b"-2\t", b"-9999\t"))
    assert records_from(*score, "--plot", "p.svg", stdin='{"text": "x"}\n')[0]["perplexity"] > 1e308


def test_jobs_and_resuming_give_the_same_output_total_and_plot(reduce, refusal, score, monkeypatch):
    plots, draw = [], reports.plot_perplexities
    monkeypatch.setattr(Scoring, "batch_chars", 1)
    monkeypatch.setattr(reports, "plot_perplexities", lambda *values: plots.append(values) or draw(*values))
    lines = [json.dumps({"text": TEXTS[number % 2], "more": "x" * 300}) + "\n" for number in range(1000)]
    Path("in.jsonl").write_text("".join([*lines[:900], "oops\n", *lines[900:]]))
    command = *score, "in.jsonl", "--max-perplexity", "5", "--plot", "plot.png", "-o"
    whole = reduce(*command, "whole.jsonl", "--skip-bad", "-j", "2").stderr
    assert "line 901" in refusal(*command, "resumed.jsonl", "-j", "1")
    resumed = reduce(*command, "resumed.jsonl", "--skip-bad", "--resume").stderr
    assert "resumed after" in resumed and resumed.startswith(whole.rpartition(",")[0])
    assert Path("whole.jsonl").read_bytes() == Path("resumed.jsonl").read_bytes()
    edges, counts, thresholds, _ = plots[0]
    assert plots[1] == plots[0] and (counts[0], sum(counts), counts[-1], thresholds) == (500, 1000, 500, [5])
    assert edges[0] <= LIKELY * 1.001 and edges[-1] * 1.001 >= UNLIKELY and Path("plot.png").stat().st_size


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--plot", "p.txt"], "must end with .png"),
        (["--plot", "nowhere/p.png"], "folder does not exist"),
        (["--plot", "p.pdf", "-o", "p.pdf"], "both the output and the plot"),
        (["--min-perplexity", "9", "--max-perplexity", "2"], "nothing could pass"),
        (["-o", "m.arpa"], "m.arpa"),
    ],
)
def test_bad_options_are_refused_before_any_work(refusal, score, options, cause):
    assert cause in refusal(*score, *options, stdin="mưa to\n")
