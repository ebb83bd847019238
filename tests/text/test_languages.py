"""What is not Vietnamese is left alone, and what was typed without accents is read with them."""

import itertools
import unicodedata

import numpy as np
import pytest

from lm.model import LanguageModel
from native.text.sentences import WHOLE_TEXTS
from reducer.text import accents, languages
from reducer.text.analysis import analyse
from reducer.text.segmenting import segment
from reducer.text.tables import keys_of


def stripped(text):
    return unicodedata.normalize("NFD", text.replace("đ", "d").replace("Đ", "D")).encode("ascii", "ignore").decode()


@pytest.mark.parametrize(
    "text",
    [
        "Can you hang on to the bag for me?",
        "He can do it.",
        "Thank you very much",
        "Getting Started With Python",
        "We flew to Hà Nội last week with some friends.",
        "Je vais à la gare avec mes amis.",
        "Сегодня идёт сильный дождь.",
        "print(inputs)",
        'print("Hôm nay trời đã mưa rất to")',
        "tong = a + b  # cộng hai số lại với nhau",
        "for i in range(10):",
        "[50, 59, 47, 67, 59, 50, 62, 32]",
        "3.5 4.25 17 200",
        "H?m qua, gi? v?ng ?? t?ng m?nh.",
        "Hôm qua, giá vàng ? Hà N?i ?ã t?ng m?nh.",
    ],
)
@pytest.mark.parametrize("budget", [{"ratio": 0.3}, {"max_words": 1}], ids=str)
def test_what_is_not_vietnamese_stays(reducers, text, budget):
    for reducer in reducers.values():
        result = reducer.reduce(text, **budget)
        assert (result.text, set(result.statuses)) == (text, {"foreign"})


@pytest.mark.parametrize(
    "text",
    [
        "Vâng.",
        "Lan!",
        "Anh ta ra sao?",
        "Ai cho?",
        "Sao vậy?tôi không biết?anh nói đi",
        "Lionel Messi và Kylian Mbappe rời Paris Saint-Germain.",
        "Cài numpy, pandas và scipy bằng pip.",
        "Giá: 500 USD.",
    ],
)
def test_vietnamese_is_taken_as_it_stands(text, caplog):
    languages._explain_loss.cache_clear()
    batch = analyse([text])
    assert (batch.is_foreign.any(), batch.restored, caplog.text) == (False, text, "")


def test_lost_accents_are_explained_once(reducers, caplog):
    languages._explain_loss.cache_clear()
    for _ in range(2):
        reducers["viterbi"].reduce("H?m qua, gi? v?ng ?? t?ng m?nh.")
    assert caplog.text.count("lost its accents on the way in") == 1


@pytest.mark.parametrize(
    "text",
    [
        "Con trai của ông Lâm bị bắt vì trộm xe máy ở chợ.",
        "Công an vẫn chưa xác định được nguyên nhân vụ cháy.",
        "ĐỀ NGHỊ NGƯỜI DÂN KHÔNG RA KHỎI NHÀ.",
    ],
)
def test_bare_text_is_cut_as_its_accented_twin(reducers, text):
    bare, twin = analyse([stripped(text)]), analyse([text])
    assert bare.restored == bare.again().restored == text
    assert bare.spellings(restored=True) == twin.spellings()
    assert (bare.words.cased.tolist(), bare.tags.tolist()) == (twin.words.cased.tolist(), twin.tags.tolist())
    assert bare.typed_keys.tolist() == keys_of(stripped(text).replace(".", " .").split()).tolist()
    reduce = reducers["viterbi"].reduce
    assert reduce(stripped(text), max_words=7).text == stripped(reduce(text, max_words=7).text)
    assert segment([stripped(text)]) == [stripped(segment([text])[0])]


def test_a_sentence_that_may_hide_a_negation_is_left_whole(reducers):
    text = "Anh dung o do cho toi."  # đứng or đừng
    result = reducers["viterbi"].reduce(text, max_words=3)
    assert (result.text, result.status) == (text, "foreign")


def test_most_bare_sentences_are_read_and_none_depends_on_its_batch(sentences):
    texts = list(map(stripped, sentences))
    batch = analyse(texts, WHOLE_TEXTS)
    assert batch.is_foreign.mean() < 0.25
    assert stripped(batch.restored) == batch.joined
    assert batch.restored.split("\n")[::40] == [analyse([text], WHOLE_TEXTS).restored for text in texts[::40]]


def test_a_sentence_longer_than_the_window_is_restored():
    text = "công an đang điều tra nguyên nhân vụ việc, " * 80
    found = analyse([stripped(text)]).restored.split()
    assert np.mean([ours == theirs for ours, theirs in zip(found, text.split(), strict=True)]) > 0.98


def test_the_search_finds_the_best_of_all_readings():
    """After a word that has its accents, each reading has one history, so the search is exact."""
    model, readings = LanguageModel.load(accents.BUNDLED_NGRAMS), accents._restorer().readings
    for first, bare in itertools.product(["người", "để", "rất", "ở"], ["toi", "chua", "ban", "nha", "tien"]):
        options = [word for word in model.words if len(word) == len(bare) and stripped(word) == bare]
        scores = model.score([f"{first} {word}" for word in options])
        batch = analyse([f"{first} {bare}"])
        found = accents.choose(batch.tokens, np.array([0, 2]))
        assert readings.syllables[found.syllable[1]] == keys_of(options)[scores.argmax()]
        assert found.margin[1] == pytest.approx(np.diff(np.sort(scores))[-1], abs=1e-4)
