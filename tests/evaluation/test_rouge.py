import json
import random
import re
import unicodedata
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer

from reducer.evaluation.rouge import METRICS, evaluate
from reducer.evaluation.systems import Files, Row


def write(name, *lines):
    Path(name).write_text("".join(line + "\n" for line in lines), encoding="utf-8")


def test_scores_agree_with_rouge_score(sentences):
    def garbled(text):
        words = text.split()
        return " ".join(chance.choices(words, k=chance.randint(0, 3)) + [w for w in words if chance.random() < 0.6])

    chance = random.Random(0)
    rows = [
        Row([garbled(text), garbled(text)[:9]], [garbled(text) for _ in range(chance.randint(1, 3))], text)
        for text in sentences
    ]
    oracle = RougeScorer(METRICS, tokenizer=SimpleNamespace(tokenize=lambda text: re.findall(r"\w+", text.lower())))
    for system, found in enumerate(evaluate(rows, ["a", "b"])):
        expected = [oracle.score_multi(row.references, row.outputs[system]) for row in rows]
        for metric in METRICS:
            means = np.mean([scores[metric] for scores in expected], axis=0)
            assert [found[metric][name] for name in "prf"] == pytest.approx(means, abs=1e-9)


def test_accents_count_but_their_spelling_does_not():
    outputs = ["ma mà", unicodedata.normalize("NFD", "MÁ HÒA!"), "má_hoà", ""]
    systems = evaluate([Row(outputs, ["Má Hòa"], "một hai ba bốn")], outputs)
    assert [system["rouge2"]["f"] for system in systems] == [0, 1, 1, 0]
    assert [system["rouge1"]["p"] for system in systems] == [0, 1, 1, 0]
    assert [system["compression"] for system in systems] == [0.5, 0.5, 0.5, 0]


def test_the_interval_is_that_of_a_coin():
    (system,) = evaluate([Row(["a"], ["ab"[number % 2]]) for number in range(2500)], ["coin"])
    assert system["rouge1"]["f_interval"] == pytest.approx([0.5 - 0.0196, 0.5 + 0.0196], abs=0.003)


def test_the_command_reads_lines_and_records(reduce):
    write("ref.txt", "giá vàng tăng", "", "trời mưa to")
    write("refs.jsonl", *(json.dumps({"reference": texts}) for texts in (["không", "giá vàng"], [], "trời mưa")))
    write("out.txt", "giá vàng", "", "trời mưa", "", "")
    write("other.jsonl", *[json.dumps({"text": "một hai ba bốn", "reduced": "giá"})] * 3)
    scores = json.loads(reduce("evaluate", "--format", "json", "--reference", "ref.txt", "out.txt").stdout)
    assert [scores["rouge1"][name] for name in "prf"] == pytest.approx([2 / 3, 4 / 9, 1.6 / 3])
    assert "refs:1|" in scores["signature"]

    arguments = ["--reference", "ref.txt", "--reference", "refs.jsonl", "--source", "other.jsonl", "--plot", "p.svg"]
    table = reduce("evaluate", *arguments, "out.txt", "other.jsonl").stdout.splitlines()
    assert re.fullmatch(r"out +66.7 / 66.7 / 66.7 ±.* 33.3%", table[1])
    assert re.fullmatch(r"other +33.3 / 16.7 / 22.2 ±.* 25.0%", table[2])
    assert "refs:1-3|" in table[3]
    assert "share of syllables kept" in Path("p.svg").read_text(encoding="utf-8")


def test_mistakes_get_one_line(refusal):
    write("ref.txt", "a", "b", "c")
    write("out.txt", "a")
    write("out.jsonl", '{"text": "a"}')
    write("long.txt", "a " * 20_001)
    write("empty.txt")
    assert "out.txt has 1 lines but ref.txt has 3" in refusal("evaluate", "--reference", "ref.txt", "out.txt")
    assert "out.jsonl line 1: no field 'reduced'" in refusal("evaluate", "--reference", "out.txt", "out.jsonl")
    assert "line 1: 20,001 syllables" in refusal("evaluate", "--reference", "out.txt", "long.txt")
    assert "holds no sentence" in refusal("evaluate", "--reference", "empty.txt", "empty.txt")
    assert "must end with .png" in refusal("evaluate", "--reference", "out.txt", "out.txt", "--plot", "out.txt")


def test_piped_records_and_blank_last_lines_change_no_score(reduce):
    write("ref.txt", "giá vàng tăng", "", "")
    records = json.dumps({"text": "giá vàng tăng mạnh", "reduced": "giá vàng tăng"}) + "\n"
    for arguments in [], ["ref.txt"]:
        scores = json.loads(
            reduce("evaluate", "--format", "json", "--reference", "ref.txt", *arguments, stdin=records).stdout
        )
        assert (scores["rougeL"]["f"], scores["sentences"]) == (1, 1)


def test_systems_are_named_as_briefly_as_tells_them_apart():
    assert Files(["a/v-0.5.txt.gz", "a/w.jsonl", "-"]).names == ["v-0.5", "w", "-"]
    assert Files(["a/v-12.txt", "b/v-12.txt"]).names == ["a/v-12", "b/v-12"]
    assert Files(["v.txt", "v.jsonl"]).names == ["v.txt", "v.jsonl"]


@pytest.mark.parametrize("row", [Row("a", ["a"]), Row(["a"], "a b"), Row(["a", "b"], ["a"])])
def test_a_row_of_the_wrong_shape_is_refused(row):
    with pytest.raises(ValueError, match="a row needs"):
        evaluate([row], ["one"])
