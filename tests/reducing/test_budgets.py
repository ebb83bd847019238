import math
import re
from fractions import Fraction

import pytest

from reducer import InputError, Reducer

METHODS = ["viterbi", "paper"]
UNITS = {"max_words": lambda text: len(text.split()), "max_chars": len}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("unit", "limit"), [("max_words", 4), ("max_words", 14), ("max_chars", 25), ("max_chars", 70)])
def test_limits_are_hard_and_what_fits_is_left_alone(reducers, sentences, method, unit, limit):
    for text, result in zip(
        sentences, reducers[method].reduce_many(sentences, lines=True, **{unit: limit}), strict=True
    ):
        assert 0 < UNITS[unit](result.text) <= limit
        assert UNITS[unit](text) > limit or result.text == text


@pytest.mark.parametrize(("unit", "limit"), [("max_words", 5), ("max_words", 30), ("max_chars", 150)])
def test_a_line_shares_one_limit(reducers, sentences, unit, limit):
    lines = ["  ".join(sentences[at : at + 3]) for at in range(0, 600, 3)]
    for line, result in zip(lines, reducers["viterbi"].reduce_many(lines, per="line", **{unit: limit}), strict=True):
        assert 0 < UNITS[unit](result.text) <= limit
        assert result.text == result.text.strip()
        assert UNITS[unit](line) > limit or result.text == line


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("how", [{}, {"per": "line"}, {"per": "document"}, {"format": "markdown"}], ids=str)
@pytest.mark.parametrize("unit", ["ratio", "max_words", "max_chars"])
def test_each_text_may_have_its_own_length(reducers, sentences, method, how, unit):
    texts = ["\n\n".join(sentences[at : at + at % 3]) for at in range(12)]
    lengths = {"ratio": [0.5, 1, 0.8, 0.6], "max_words": [9, 500, 14.0, 20], "max_chars": [60, 10**30, 90, 75]}[
        unit
    ] * 3
    reducer = reducers[method]
    alone = [
        reducer.reduce(text, **{unit: length if unit == "ratio" else int(length)}, **how)
        for text, length in zip(texts, lengths, strict=True)
    ]
    assert list(reducer.reduce_many(iter(texts), **{unit: iter(lengths)}, **how)) == alone


@pytest.mark.parametrize(
    ("lengths", "cause"), [([5, 5], "fewer"), ([5] * 4, "more"), ([5, 5, 2.5], "item 2"), ([None, 5, 5], "item 0")]
)
def test_lengths_must_match_their_texts(reducers, lengths, cause):
    texts = ["Trời mưa.", None, "Trời nắng."]
    assert list(reducers["viterbi"].reduce_many(texts, max_words=[5, math.nan, 5]))[1] is None
    with pytest.raises(InputError, match=cause):
        list(reducers["viterbi"].reduce_many(texts, max_words=lengths))


@pytest.mark.parametrize("per", ["sentence", "line"])
@pytest.mark.parametrize("ratio", [0.55, 0.6, 0.8])  # these are full of conditions and speakers
def test_ratio_is_met_over_a_corpus(reducers, sentences, ratio, per):
    long = [sentence for sentence in sentences if len(sentence.split()) > 22]
    lines = [" ".join(long[at : at + 2]) for at in range(0, len(long), 2)]
    results = list(reducers["viterbi"].reduce_many(lines, ratio=ratio, per=per))
    share = sum(len(result.text.split()) for result in results) / len(" ".join(lines).split())
    assert share == pytest.approx(ratio, abs=0.08)


@pytest.mark.parametrize("ratio", ["0.3", "0.6", "0.7"])
def test_paper_counts_topic_words(reducers, sentences, ratio):
    found = [
        each for result in reducers["paper"].reduce_many(sentences, ratio=float(ratio)) for each in result.sentences
    ]
    surplus = [each.topic_words_kept - math.ceil(Fraction(ratio) * each.topic_words) for each in found]
    assert min(surplus) == 0
    assert sum(surplus) <= len(sentences)


def test_ratio_one_returns_the_input(reducers, sentences):
    for reducer in reducers.values():
        assert [result.text for result in reducer.reduce_many(sentences, ratio=1)] == sentences


@pytest.mark.parametrize("method", METHODS)
def test_keep_matches_whole_words(reducers, method):
    text = "Sáng nay ban tổ chức đã trao ba bao gạo cho những hộ nghèo nhất trong xã."
    words = re.findall(r"\w+", reducers[method].reduce(text, max_words=6, keep=["BA"]).text.lower())
    assert "ba" in words and len(words) <= 6
    assert "trong xã" in reducers[method].reduce(text, ratio=0.3, keep="trong xã").text
    assert reducers[method].reduce(text, keep=["an", "xã hội"]) == reducers[method].reduce(text)


def test_keep_holds_a_sentence_in_a_shared_limit(reducers):
    text = "Giá vàng trong nước đã tăng rất mạnh vào sáng nay. Nhiều người dân xếp hàng từ sớm ở Cần Thơ."
    result = reducers["viterbi"].reduce(text, max_words=9, per="line", keep=["Cần Thơ"])
    assert "Cần Thơ" in result.text and len(result.text.split()) <= 9


@pytest.mark.parametrize(
    "second", ["Nhiều chuyên gia lo ngại về điều này.", "Tuy nhiên, giá vàng vẫn tăng.", "Ông đã từ chức."]
)
def test_a_sentence_that_points_back_stays_only_with_the_one_before(reducers, second):
    text = f"Giá vàng tăng mạnh. Nếu giá còn tăng thì Ngân hàng Nhà nước có thể sẽ đấu thầu vàng miếng. {second}"
    results = [reducers["viterbi"].reduce(text, max_words=limit, per="line") for limit in range(5, 30, 2)]
    stayed = {tuple(bool(sentence.kept) for sentence in result.sentences[1:]) for result in results}
    assert (True, True) in stayed and (False, True) not in stayed


def test_statuses_when_nothing_true_fits(reducers):
    reducer, text = reducers["viterbi"], "Nếu mưa lớn kéo dài, hồ thủy điện sẽ xả lũ trong đêm nay."
    fragment = reducer.reduce(text, max_words=3)
    assert fragment.statuses == ["fragment"] and "xả" not in fragment.text and len(fragment.text.split()) <= 3
    over = reducer.reduce(text, max_words=2, keep=["hồ thủy điện"])
    assert (over.text, over.statuses) == ("Hồ thủy điện", ["over"])
    assert reducer.reduce("Nghiêng nghiêng.", max_chars=3).statuses == ["over"]


@pytest.mark.parametrize(
    "budget", [{"max_words": 12}, {"max_words": 3000}, {"max_chars": 9000}, {"ratio": 0.5}], ids=str
)
def test_a_sentence_with_no_end(reducers, sentences, budget):
    text = ", ".join(re.sub(r"[^\w ]", "", sentence).lower() for sentence in sentences[:300])
    result = reducers["viterbi"].reduce(text, max_risk=1, **budget)
    assert len(result.sentences) == 1
    ((unit, limit),) = budget.items()
    size = len(result.text) / len(text) if unit == "ratio" else UNITS[unit](result.text)
    assert 0.5 * limit <= size <= limit + 0.08


@pytest.mark.parametrize(
    "options",
    [
        {"ratio": 0},
        {"ratio": 1.5},
        {"ratio": float("nan")},
        {"max_words": 0},
        {"max_chars": 2.5},
        {"ratio": 0.5, "max_words": 3},
        {"per": "page"},
        {"keep": [" "]},
    ],
    ids=str,
)
def test_bad_options_are_refused_before_any_text_is_read(reducers, options):
    with pytest.raises(InputError, match="--"):
        reducers["viterbi"].reduce_many(iter([]), **options)


def test_unknown_method():
    with pytest.raises(InputError, match="viterbi, paper, pointer"):
        Reducer.load(method="lead")
