"""Lines that stay in UTF-8 give what decoded ones do."""

import io
import json
import pickle
import random
from pathlib import Path

import pytest

from lm.errors import InputError
from reducer.formats import decoding, undecoded_json
from reducer.formats.sources import find_sources
from reducer.formats.undecoded import Undecoded
from reducer.jobs.scoring import Scoring

NEVER = 1 << 60
EDGES = bytes.fromhex("00 0a 0d 41 7f 80 8f 90 9f a0 bf c0 c1 c2 df e0 e1 ed ef f0 f1 f4 f5 ff")
PIECES = ["mưa", "to", "nắng", " ", " ", " ", "\t", "\xa0", "\ufeff", "\u2028", "😀", '"', "\\", "\\n", "/", "x" * 70]
ODD_RECORDS = [
    "",
    "{",
    "[1]",
    '{"text": null}',
    '{"text": 5}',
    '{"text": ["mưa"]}',
    '{"text": "to", "x": NaN}',
    '{"text": "mưa\tto"}',
    '{"text": "mưa \\ud800"}',
    '{"text": "mưa\\u0000to"}',
    '{"text": "mưa", "words": null}',
    '{"text": "mưa", "te\\u0078t": "to to"}',
    '{"text": "mưa"} {"text": "to"}',
    ' { "text" : "mưa\\/" } \r',
    '{"body": "mưa"}',
]


def made_up_text(chance, pieces=PIECES):
    return "".join(chance.choices(pieces, k=chance.randrange(12)))


def test_lines_are_measured_as_python_decodes_them():
    chance, sound = random.Random(0), 0
    for _ in range(30_000):
        odd = bytes(
            chance.choices(EDGES, k=1) + chance.choices(EDGES[: chance.choice([11, 24])], k=chance.randrange(4))
        )
        data = "ạ\n".encode() * chance.randrange(40) + odd + b"a" * chance.randrange(2) * 70 + b"\n"
        text, lines = data.decode(errors="ignore"), Undecoded.of(data)
        if text.encode() != data or "\0" in text or "\r" in text.replace("\r\n", ""):
            assert lines is None, data
        else:
            sound += 1
            assert (lines.characters, len(lines)) == (len(text), text.count("\n"))
            assert list(pickle.loads(pickle.dumps(lines))) == io.StringIO(text, newline="").readlines()
    assert sound > 500


def test_the_reader_gives_the_same_lines_or_the_same_error(tmp_path, monkeypatch):
    def read(undecoded_after):
        monkeypatch.setattr(decoding, "UNDECODED_AFTER", undecoded_after)
        try:
            return [list(lines) for lines in decoding.LineReader(find_sources(path)[0], "utf-8")]
        except InputError as error:
            return str(error)

    chance, path = random.Random(1), tmp_path / "in.txt"
    for _ in range(500):
        text = "".join(made_up_text(chance) + chance.choice(["\n"] * 5 + ["\r\n", "\r", ""]) for _ in range(20))
        data = text.encode(chance.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]))
        at = chance.randrange(len(data))
        path.write_bytes(data[:at] + chance.choice([b"", b"", b"\0", b"\xff", b"\xe1"]) + data[at:])
        monkeypatch.setattr(decoding, "CHUNK_BYTES", chance.choice([7, 50, 200]))
        assert read(0) == read(NEVER)


@pytest.mark.parametrize("ensure_ascii", [False, True])
def test_texts_are_unescaped_as_json_does(ensure_ascii):
    chance = random.Random(2)
    pieces = [*PIECES, *"\0\b\f\n\r\x7f\x80\u07ff\u0800\ud7ff\ue000\uffff\U00010000\U0010ffff"]
    texts = [made_up_text(chance, pieces) for _ in range(2000)]
    lines = [json.dumps({"id": [1], "body": text}, ensure_ascii=ensure_ascii).encode() for text in texts]
    assert undecoded_json.read_texts(lines, "body", ("words",)) == [text.encode() for text in texts]


def test_numbers_are_written_as_json_does():
    for value in 1.0, 663.9554000000001, 1e15, 1e16, 1e-5, 1.7e308, None, 7:
        expected = json.dumps({"a": 1, "b": value}) + "\n"
        assert undecoded_json.with_numbers([b'{"a": 1}\r\n'], {"b": [value]}) == expected.encode()


@pytest.mark.parametrize("files", [["in.txt"], ["in.jsonl"], ["in.txt", "in.jsonl", "in.txt"]])
@pytest.mark.parametrize("threshold", [[], ["--max-perplexity", "30"]])
@pytest.mark.parametrize("output", ["out.txt", "out.jsonl.gz", "out.json"])
def test_scoring_gives_the_same_bytes(reduce, small_model, monkeypatch, files, threshold, output):
    chance = random.Random(3)
    texts = [made_up_text(chance) for _ in range(900)]
    Path("in.txt").write_bytes(
        ("\ufeff" + "".join(text + chance.choice(["\n", "\r\n"]) for text in texts) + "to").encode()
    )
    records = [json.dumps({"text": text.replace("\t", "\n")}, ensure_ascii=chance.random() < 0.5) for text in texts]
    records[50 : 50 + 50 * len(ODD_RECORDS) : 50] = ODD_RECORDS
    Path("in.jsonl").write_bytes("\n".join(records).encode())
    monkeypatch.setattr(decoding, "CHUNK_BYTES", 500)
    monkeypatch.setattr(Scoring, "batch_chars", 3000)
    outcomes = []
    for undecoded_after, jobs in (NEVER, "1"), (0, "1"), (0, "2"):
        monkeypatch.setattr(decoding, "UNDECODED_AFTER", undecoded_after)
        result = reduce(
            "score", "--lm", small_model, "--segmented", "--skip-bad", *files, *threshold, "-j", jobs, "-o", output
        )
        assert result.exit_code == 0, result.stderr
        outcomes.append((Path(output).read_bytes(), result.stderr.rpartition(",")[0]))
    assert outcomes[0] == outcomes[1] == outcomes[2]
