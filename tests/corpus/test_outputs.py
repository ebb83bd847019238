"""An output is what its name says, replaces nothing that it should not, and outlasts a failure."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, process
from pathlib import Path

import numpy as np
import pytest

from lm import model as ngram_model
from lm.base import files, store
from lm.errors import InputError
from lm.model import LanguageModel
from reducer.jobs import workers
from reducer.model.saved import Model
from reducer.pointer.model import Architecture, PointerModel
from reducer.pointer.settings import Settings
from reducer.pointer.vocabulary import SPECIAL_WORDS, Vocabulary

TEXT = "Đi ăn cơm đi."
ARPA = (
    "\\data\\\nngram 1=3\nngram 2=1\n\n"
    "\\1-grams:\n-1\t<s>\t-1\n-1\t</s>\n-1\ta\t-1\n\n\\2-grams:\n-1\t<s> a\n\n\\end\\\n"
)

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX links and descriptors")


@pytest.fixture(autouse=True)
def folder(reduce):
    Path("a.csv").write_bytes(f"id,text\n1,{TEXT}\n".encode())
    Path("a.txt").write_bytes(f"{TEXT}\n".encode())
    Path("a.arpa").write_text(ARPA)


def save_pointer(folder):
    architecture = Architecture(hidden=4, embedding=4, rows=8)
    weights = {name: np.zeros(shape, np.float32) for name, shape in architecture.shapes().items()}
    PointerModel(architecture, weights, Vocabulary([*SPECIAL_WORDS, "a"]), True, Settings()).save(folder)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).iterdir()}


@posix_only
@pytest.mark.parametrize("command", [["segment"], ["train-lm", "--segmented"]])
def test_the_file_behind_standard_output_is_not_replaced(command):
    Path("log").write_text("PRECIOUS\n")
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with open("log", "ab") as log:
        arguments = [sys.executable, "-c", "from cli import main; main()", *command, "a.txt", "-o", "/dev/stdout"]
        subprocess.run(arguments, stdout=log, env=environment, check=True)
    assert Path("log").read_bytes().startswith(b"PRECIOUS\n") and "cơm".encode() in Path("log").read_bytes()


@posix_only
def test_nor_is_one_behind_another_descriptor_or_a_link_to_it(reduce):
    Path("log").write_text("PRECIOUS\n")
    with open("log", "ab") as log:
        os.symlink(f"/dev/fd/{log.fileno()}", "link")
        reduce("a.txt", "--ratio", "1", "-o", "link")
    assert Path("log").read_bytes() == f"PRECIOUS\n{TEXT}\n".encode()


def test_a_model_of_another_kind_is_not_replaced(reduce, refusal):
    save_pointer("model")
    before = contents("model")
    for command in ["map-lm", "a.arpa"], ["train-lm", "--mapped", "--segmented", "a.txt"], ["train-topics", "a.csv"]:
        assert "another kind" in refusal(*command, "-o", "model")
    assert "part of a model" in refusal("a.txt", "-o", "model/model.json")
    assert contents("model") == before
    assert [reduce("map-lm", "a.arpa", "-o", "mapped").exit_code for _ in range(2)] == [0, 0]


def test_the_name_chooses_json(reduce):
    reduce("a.csv", "-o", "out.jsonl")
    reduce("a.csv", "-o", "out.json")
    assert [json.loads(Path("out.jsonl").read_bytes())] == json.loads(Path("out.json").read_bytes())
    assert json.loads(Path("out.jsonl").read_bytes())["id"] == "1"


@pytest.mark.parametrize(
    "arguments",
    [
        *(["a.csv", "-o", f"out.{suffix}"] for suffix in ("xls", "xlsx.gz", "tar.zst", "tsv", "srt", "html", "tar.gz")),
        ["a.txt", "-o", "out.csv"],
        ["a.txt", "-o", "out.arpa"],
        ["a.csv", "--format", "text", "-o", "out.jsonl"],
        ["train-lm", "a.txt", "-o", "out.parquet"],
    ],
)
def test_a_name_that_would_lie_is_refused(refusal, arguments):
    before = contents(".")
    assert arguments[-1] in refusal(*arguments)
    assert contents(".") == before


def test_a_changed_encoding_gets_a_byte_order_mark(reduce):
    Path("old.csv").write_bytes(f"id,text\n1,{TEXT}\n".encode("cp1258"))
    reduce("old.csv", "--encoding", "cp1258", "-o", "marked.csv")
    reduce("a.csv", "-o", "plain.csv")
    assert Path("marked.csv").read_bytes() == b"\xef\xbb\xbf" + Path("plain.csv").read_bytes()


def test_a_failure_keeps_the_finished_part(reduce, refusal):
    lines = [json.dumps({"id": n, "text": "a", "more": "x" * 999}) + "\n" for n in range(500)]
    records = "".join([*lines[:-1], "oops\n", lines[-1]])
    Path("a.jsonl").write_text(records)
    command = "segment", "a.jsonl", "-o", "out.jsonl", "-j", "1"
    assert "--resume carries on" in refusal(*command)
    assert "--encoding" in refusal(*command, "--encoding", "klingon")
    assert "resumed after" in reduce(*command, "--skip-bad", "--resume").stderr
    assert [json.loads(line)["id"] for line in Path("out.jsonl").read_text().splitlines()] == list(range(500))

    kept = refusal("segment", "-o", "piped.jsonl", stdin=records).rpartition(" are in ")[2]
    assert Path("out.jsonl").read_bytes().startswith(Path(kept).read_bytes()) and Path(kept).stat().st_size


@posix_only
@pytest.mark.parametrize(
    "command", [["a.txt"], ["map-lm", "a.arpa"], ["train-lm", "--segmented", "a.txt"], ["train-topics", "a.csv"]]
)
def test_a_loop_of_links_gets_one_line(refusal, command):
    os.symlink("there", "back")
    os.symlink("back", "there")
    assert "there: Too many levels" in refusal(*command, "-o", "there")


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize(
    ("save", "load", "name"),
    [
        (save_pointer, PointerModel.load, "readout.bias"),
        (lambda folder: Model.load().save(folder), Model.load, "topics.weights"),
        (lambda folder: LanguageModel.load("a.arpa").save(folder), LanguageModel.load, "unigrams"),
        (lambda folder: LanguageModel.load("a.arpa").save(folder), LanguageModel.load, "entries"),
    ],
)
def test_a_weight_that_is_not_finite_is_refused(save, load, name, value):
    save("model")
    weights = np.load(f"model/{name}.npy")
    weights.view(np.float32).flat[1] = value
    np.save(f"model/{name}.npy", weights)
    with pytest.raises(InputError, match="not a finite number"):
        load("model")


def test_a_large_mapped_model_is_refused_when_a_bad_weight_is_met(monkeypatch):
    monkeypatch.setattr(ngram_model, "_CHECKED_WHEN_MAPPED", 0)
    damaged = LanguageModel.load("a.arpa")
    damaged.tables.entries.view(np.float32)[1::2] = np.nan
    damaged.save("model")
    loaded = LanguageModel.load("model")
    with pytest.raises(InputError, match="not a finite number"):
        loaded.score(["a"])


@pytest.mark.parametrize(
    "change",
    [{"arrays": None}, {"arrays": [1]}, {"arrays": ["a/b"]}, {"settings": []}, {"kind": None}, {"version": "1"}],
)
def test_a_malformed_manifest_gets_one_line(reduce, refusal, change):
    reduce("map-lm", "a.arpa", "-o", "model")
    Path("model", store.MANIFEST).write_text(json.dumps(store.read_manifest("model") | change))
    for option in "--lm", "--model":
        assert "is damaged" in refusal("a.txt", option, "model")
    assert "choose another name" in refusal("map-lm", "a.arpa", "-o", "model")


def test_windows_gets_no_more_workers_than_it_allows(monkeypatch):
    asked = []
    monkeypatch.setattr(
        process, "ProcessPoolExecutor", lambda count, *_, **__: asked.append(count) or ThreadPoolExecutor()
    )
    monkeypatch.setattr(workers, "sys", type("Windows", (), {"platform": "win32"}))
    assert list(workers.in_processes(abs, [-1], 128)) == [1]
    assert asked == [61]


@posix_only
def test_a_draft_is_private():
    with files.replacing("out") as draft:
        draft.touch()
        assert draft.parents[1].stat().st_mode & 0o077 == 0
