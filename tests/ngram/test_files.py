import gzip
import json
import unicodedata
from pathlib import Path

import pytest
from click.testing import CliRunner

from cli import main
from lm.errors import InputError
from lm.model import LanguageModel
from reducer.ngrams import train_lm
from reducer.text.segmenting import segment
from tests.ngram.reference import assert_same_model, kneser_ney, read_arpa

RAW = ["Các thủy thủ đã về Hòa Bình. Sức khỏe của họ rất tốt.", "", "Học sinh trong xã được nghỉ học."]
SEGMENTED = "".join(segment(RAW)).splitlines()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("raw.txt").write_bytes("\n".join(RAW).encode())


def reduce(*arguments, stdin=""):
    return CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.txt", "\n".join(RAW).encode()),
        ("windows.txt", "\r\n".join(RAW).encode("utf-16")),
        ("decomposed.txt", unicodedata.normalize("NFD", "\n".join(RAW)).encode("utf-8-sig")),
        ("records.jsonl.gz", gzip.compress("\n".join(json.dumps({"text": text}) for text in RAW).encode())),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_raw_text_is_segmented_on_the_way(name, content):
    Path(name).write_bytes(content)
    train_lm([name], "model.arpa")
    assert_same_model(read_arpa("model.arpa"), kneser_ney(SEGMENTED, 3))
    assert ("thủy_thủ",) in read_arpa("model.arpa")


def test_reserved_symbols_in_raw_text_are_skipped():
    Path("marked.txt").write_bytes(f"<s> {RAW[0]} </s>\n\n<unk> {RAW[2]}".encode())
    assert train_lm(["marked.txt"], "model.arpa").skipped == 3
    assert_same_model(read_arpa("model.arpa"), kneser_ney(SEGMENTED, 3))


def test_a_segmented_record_may_hold_several_sentences():
    Path("news.jsonl").write_text(json.dumps({"body": "\n".join(SEGMENTED)}))
    train_lm(["news.jsonl"], "model.arpa", segmented=True, field="body")
    assert_same_model(read_arpa("model.arpa"), kneser_ney(SEGMENTED, 3))


def test_an_input_is_never_overwritten():
    with pytest.raises(InputError, match="both an input and the output"):
        train_lm(["raw.txt"], "./raw.txt")


def test_the_commands():
    Path("words.txt").write_bytes("tôi đi\nhọc\n".encode())
    lines = ["tôi đi học", "tôi đi làm", "mẹ đi chợ", "tôi đi học"]
    options = ["--segmented", "--order", "2", "--prune", "0,1", "--vocabulary", "words.txt", "--memory", "300M"]
    trained = reduce("train-lm", *options, "-o", "model.arpa", stdin="\n".join(lines))
    assert (trained.exit_code, trained.stderr.count("fallback")) == (0, 1)
    assert_same_model(read_arpa("model.arpa"), kneser_ney(lines, 2, (0, 1), {"tôi", "đi", "học"}))

    assert reduce("map-lm", "model.arpa", "-o", "mapped").exit_code == 0
    shown = reduce("score", "--segmented", "--lm", "mapped", stdin="tôi đi chợ\n")
    assert shown.stdout == f"{LanguageModel.load('model.arpa').score(['tôi đi chợ'])[0]:.6f}\t3\t1\n"
    assert "perplexity" in shown.stderr
    assert "no sentences" in reduce("score", "--lm", "mapped").stderr

    assert "--prune 0,0,1" in reduce("train-lm", "--prune", "0", "1", "raw.txt", "-o", "model.arpa").stderr
    refused = reduce("score", "--lm", "raw.txt", "raw.txt")
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert refused.stderr.startswith("reduce: raw.txt: not a language model")
