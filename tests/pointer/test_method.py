import json
import math
import re
import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from click.testing import CliRunner

from cli import main
from reducer import Reducer
from reducer.pointer.model import Architecture
from tests.pointer.samples import checkpoint_file, random_model, state_dicts, tensor, vocabulary_file

WORD_LIST = "bà_ngoại đang tưới rau sau nhà trời mưa rất to của hoà_bình vừa , . không hà_nội 2024 đội_bóng lớp"
KNOWN = WORD_LIST.split()
SMALL = Architecture(hidden=8, embedding=6, rows=30)
GARDEN = "Bà ngoại đang tưới mấy luống rau sau nhà."
TEXTS = [
    GARDEN,
    "Ông Ksor Blim vừa chở hai tạ cà phê từ Ea Kly ra chợ huyện.",
    "Trời mưa rất to suốt cả buổi chiều hôm qua.",
    "Đội bóng của lớp vừa giành giải nhất toàn trường.",
    "Sáng nay, chị Thúy (xã Hòa Bình) mang 25 kg cam ra chợ, rồi mua thêm phân bón cho vườn cây của gia đình.",
]


@pytest.fixture(scope="module")
def reducer_for(tmp_path_factory):
    def reducer_for(architecture=SMALL, **options):
        folder = tmp_path_factory.mktemp("model")
        random_model(architecture, words=KNOWN, **options).save(folder)
        return Reducer.load(folder, "pointer", device="cpu")

    return reducer_for


@pytest.fixture(scope="module")
def reducer(reducer_for):
    return reducer_for()


def syllables(text):
    return re.findall(r"\w+", unicodedata.normalize("NFC", text).lower())


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(item in rest for item in part)


def methods(results):
    return [sentence.method for result in results for sentence in result.sentences]


@pytest.mark.parametrize("stop_bias", [1e4, 0, -1e4], ids=["always stops", "ordinary", "never stops"])
@pytest.mark.parametrize("pointer", [True, False])
def test_any_network_gives_the_source_s_own_words_within_the_budget(reducer_for, stop_bias, pointer):
    reducer = reducer_for(SMALL._replace(pointer=pointer), stop_bias=stop_bias)
    for budget, length, limit in (
        ({"max_words": 8}, lambda text: len(text.split()), lambda text: 8),
        ({"max_chars": 38}, len, lambda text: 38),
        ({"ratio": 0.7}, lambda text: len(text.split()), lambda text: math.ceil(0.7 * len(text.split()))),
    ):
        results = list(reducer.reduce_many(TEXTS, **budget))
        assert methods(results).count("pointer") >= 3
        for text, result in zip(TEXTS, results, strict=True):
            assert syllables(result.text)
            assert is_subsequence(syllables(result.text), syllables(text))
            if methods([result]) == ["pointer"]:
                assert 0.6 * limit(text) <= length(result.text) <= limit(text)
                assert result.text[0].isupper() and result.text.endswith(".")
                assert syllables(" ".join(text[a:b] for a, b in result.sentences[0].kept)) == syllables(result.text)


def test_the_network_decides_what_stays(tmp_path):
    text = "Trời mưa rất to suốt cả buổi chiều hôm qua."
    outputs = []
    for bias in 30, -30:
        model = random_model(SMALL._replace(pointer=False), words=KNOWN)
        model.weights["projection.bias"][[model.vocabulary.ids["rất"], model.vocabulary.ids["to"]]] = bias
        model.save(tmp_path)
        outputs.append(Reducer.load(tmp_path, "pointer", device="cpu").reduce(text, max_words=7).text)
    assert ["rất to" in output for output in outputs] == [True, False]


def test_a_line_s_result_does_not_depend_on_its_neighbours(reducer):
    texts = [*TEXTS, "", " ".join(TEXTS), "…"]
    assert list(reducer.reduce_many(texts)) == [reducer.reduce(text) for text in texts]
    assert reducer.reduce("").record() == {"reduced": "", "sentences": []}


def test_spelling_does_not_change_the_choice_and_is_kept(reducer):
    text = TEXTS[-1]
    other = unicodedata.normalize("NFD", text.replace("Hòa", "Hoà"))
    expected = unicodedata.normalize("NFD", reducer.reduce(text, keep=["Hòa Bình"]).text.replace("Hòa", "Hoà"))
    assert reducer.reduce(other, keep=["Hòa Bình"]).text == expected


@pytest.mark.parametrize("seed", range(4))
def test_guards_and_kept_phrases_hold_and_no_phrase_repeats(reducer_for, seed):
    reducer = reducer_for(seed=seed)
    denial = reducer.reduce("Hôm qua, ban quản lý chợ đã không đồng ý tăng giá thuê sạp hàng.", max_words=10)
    assert "không đồng ý" in denial.text
    assert "phân bón" in reducer.reduce(TEXTS[-1], max_words=16, keep=["phân bón"]).text
    twice = reducer.reduce("Lan mua rau tươi ở chợ sớm, Huệ mua rau tươi ở cửa hàng gần nhà.", max_words=12)
    pairs = list(pairwise(syllables(twice.text)))
    assert methods([denial, twice]) == ["pointer", "pointer"]
    assert len(pairs) == len(set(pairs))


def test_the_default_method_takes_over_and_the_record_says_so(reducer):
    text = f"{TEXTS[1]} Trời mưa."
    result = reducer.reduce(text, max_words=2)
    assert result.text == Reducer.load().reduce(text, max_words=2).text
    assert [sentence["method"] for sentence in result.record()["sentences"]] == ["viterbi", "pointer"]


def test_what_fits_is_left_alone(reducer):
    assert reducer.reduce(GARDEN, ratio=1).text == reducer.reduce(GARDEN, max_words=9).text == GARDEN


@pytest.mark.parametrize("limit", [12, 25, 40])
def test_sentences_share_a_line_s_limit(reducer, limit):
    assert 0 < len(reducer.reduce(" ".join(TEXTS), max_words=limit, per="line").text.split()) <= limit


@pytest.mark.parametrize("clauses", [15, 60])
def test_the_end_of_a_long_sentence_is_read(reducer, clauses):
    text = ", ".join(f"tổ {number} trồng {number + 100} cây" for number in range(clauses)) + " và Lan tưới hoa hồng."
    result = reducer.reduce_sentence(text, ratio=0.5, keep=["hoa hồng"])
    assert result.text.endswith("hoa hồng.")
    assert len(result.text.split()) <= math.ceil(len(text.split()) / 2)
    assert methods([result]) == ["pointer"]


def test_the_commands(tmp_path, monkeypatch):
    def run(*arguments, text=None):
        return CliRunner().invoke(main, arguments, input=text)

    monkeypatch.chdir(tmp_path)
    model = random_model(SMALL._replace(coverage=False), words=KNOWN)
    contents = state_dicts(model)
    (tmp_path / "vocab").write_bytes(vocabulary_file(model))
    (tmp_path / "whole").write_bytes(checkpoint_file(contents))
    contents["decoder_state_dict"]["out1.bias"] = tensor(np.zeros(1, np.float32))
    (tmp_path / "broken").write_bytes(checkpoint_file(contents))

    broken = run("import", "broken", "--vocab", "vocab", "-o", "model")
    assert (broken.exit_code, broken.stderr.count("\n"), (tmp_path / "model").exists()) == (1, 1, False)
    assert "out1.bias" in broken.stderr
    assert "pointer, hidden 8" in run("import", "whole", "--vocab", "vocab", "-o", "model", "--max-steps", "2").stderr

    decoded = run("decode", "--model", "model", "--device", "cpu", text="trời mưa to\n\nlớp lạ\n")
    assert [len(line.split()) for line in decoded.stdout.splitlines()] == [2, 0, 2]
    cut = run("decode", "--model", "model", "--max-source", "1", "--format", "jsonl", text="trời mưa to")
    assert json.loads(cut.stdout)["cut"] == 2
    assert "--max-source" in cut.stderr
    options = "--max-words", "7", "--keep", "tưới", "--format", "jsonl"
    reduced = run("--method", "pointer", "--model", "model", *options, text=GARDEN)
    assert json.loads(reduced.stdout)["sentences"][0]["method"] == "pointer"


def test_a_document_loses_the_sentences_that_the_default_method_drops(reducer):
    text = "\n".join(TEXTS)
    ours, usual = (each.reduce(text, ratio=0.4, per="document") for each in (reducer, Reducer.load(effort="fast")))
    assert [bool(each.kept) for each in ours.sentences] == [bool(each.kept) for each in usual.sentences]


def test_each_text_may_have_its_own_ratio(reducer):
    ratios = [0.5, 0.8, 1, 0.6, 0.4]
    alone = [reducer.reduce(text, ratio=ratio) for text, ratio in zip(TEXTS, ratios, strict=True)]
    assert list(reducer.reduce_many(TEXTS, ratio=ratios)) == alone
