"""The output is the user's own text, with words taken out and the punctuation left tidy."""

import random
import re
import unicodedata

import pytest

BUDGETS = [{"ratio": 0.3}, {"ratio": 0.6}, {"max_words": 3}, {"max_words": 9}, {"max_chars": 50}]
METHODS = ["viterbi", "paper"]


def squeezed(text):
    return "".join(text.split()).upper()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("budget", BUDGETS, ids=str)
def test_awkward_tokens_go_or_stay_whole(reducers, cases, method, budget):
    for case in cases("text"):
        text, result = case["text"], reducers[method].reduce(case["text"], **budget)
        kept = {at for sentence in result.sentences for start, end in sentence.kept for at in range(start, end)}
        assert all(sentence.kept for sentence in result.sentences)
        cut = {at for start, end in result.cuts for at in range(start, end)}
        assert squeezed(result.text) == squeezed("".join(text[at] for at in range(len(text)) if at not in cut))
        assert not kept & cut
        assert re.findall(r"\r?\n", result.text) == re.findall(r"\r?\n", text)
        for token in case["whole"]:
            assert len({at in kept for at in range(text.index(token), text.index(token) + len(token))}) == 1, token


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("budget", BUDGETS, ids=str)
def test_punctuation_is_tidy(reducers, sentences, method, budget):
    for result in reducers[method].reduce_many(sentences, **budget):
        text = result.text
        assert not re.search(r"^[,;:.]|[,;:] ?([,;:.)]|$)|\( ?\)|  | [,.)]|\( ", text), text
        assert (text.count("("), text.count("“"), text.count('"') % 2) == (text.count(")"), text.count("”"), 0), text


def test_any_text_is_reduced_to_a_deletion_within_the_limit(reducers):
    chance = random.Random(1)
    parts = [*'.,;:!?"“”()-/%…', " ", " ", "\n", "\u200b", "\u0301", "👍", "<b>", "</b>", "5", "TP.", "\u00a0"]
    parts += [
        f" {word} " for word in ("không", "nếu", "theo", "của", "bị", "là", "học sinh", "Lan", "đi", "cho rằng", "hơn")
    ]
    texts = ["".join(chance.choices(parts, k=chance.randrange(25))) for _ in range(6000)]
    for budget in ({"ratio": 0.4}, {"max_words": 3}, {"max_chars": 12}):
        for text, result in zip(texts, reducers["viterbi"].reduce_many(texts, per="line", **budget), strict=True):
            remaining = iter(squeezed(text))
            assert all(character in remaining for character in squeezed(result.text))
            if result.sentences and not {"over", "foreign"} & set(result.statuses):
                seen = re.sub("</?b>|\u200b", "", result.text)
                assert len(seen.split()) <= budget.get("max_words", 99), text
                assert len(unicodedata.normalize("NFC", seen)) <= budget.get("max_chars", 999), text


@pytest.mark.parametrize("budget", BUDGETS, ids=str)
def test_unicode_form_and_tone_placement_change_nothing(reducers, sentences, budget):
    def old_style(text):
        return re.sub(r"(òa|óa|ỏa|ọa|ỏe|ủy|úy)\b", lambda m: moved[m[0]], text)

    moved = {"òa": "oà", "óa": "oá", "ỏa": "oả", "ọa": "oạ", "ỏe": "oẻ", "ủy": "uỷ", "úy": "uý"}
    texts = [sentence for sentence in sentences if old_style(sentence) != sentence]
    plain = [result.text for result in reducers["viterbi"].reduce_many(texts, **budget)]
    decomposed = reducers["viterbi"].reduce_many([unicodedata.normalize("NFD", text) for text in texts], **budget)
    assert [result.text for result in decomposed] == [unicodedata.normalize("NFD", text) for text in plain]
    respelt = reducers["viterbi"].reduce_many(map(old_style, texts), **budget)
    assert [result.text.lower() for result in respelt] == [old_style(text.lower()) for text in plain]


@pytest.mark.parametrize("method", METHODS)
def test_a_result_does_not_depend_on_its_batch(reducers, sentences, method):
    reducer = reducers[method]
    assert list(reducer.reduce_many(sentences))[::9] == [reducer.reduce(text) for text in sentences[::9]]


@pytest.mark.parametrize(
    "text",
    [
        "Cô giáo nói: “Các em học sinh cần phải đến trường thật sớm vào sáng mai để tập văn nghệ”.",
        'Cô giáo nói: "Các em cần phải đến trường thật sớm. Sáng mai cả lớp sẽ cùng tập văn nghệ." Cả lớp reo lên.',
    ],
)
def test_quotation_marks_only_surround_the_speakers_whole_words(reducers, text):
    (quotation,) = re.findall('[“"].*[”"]', text)
    reduced = {reducers["viterbi"].reduce(text, max_words=limit).text for limit in range(1, 25)}
    assert any(quotation in each for each in reduced)
    assert all(quotation in each or not re.search('[“”"]', each) for each in reduced)


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("Tuy nhiên, giá vàng đã tăng rất mạnh.", "Giá vàng"),
        ("tuy nhiên, giá vàng đã tăng rất mạnh.", "giá vàng"),
        ("Tuy nhiên, iPhone đã tăng giá rất mạnh.", "iPhone"),
    ],
)
def test_the_new_first_word_gets_a_capital_if_the_old_one_had(reducers, text, start):
    assert reducers["viterbi"].reduce(text, max_words=4).text.startswith(start)


def test_a_hard_wrapped_sentence_is_read_as_one(reducers):
    text = "Sáng nay, các em học sinh của trường đã cùng nhau\ntrồng thêm rất nhiều cây xanh ở sân sau."
    for lines, count in (False, 1), (True, 2):
        result = reducers["viterbi"].reduce(text, lines=lines)
        assert (len(result.sentences), result.text.count("\n")) == (count, 1)


@pytest.mark.parametrize("text", ["", " \n\t\n"])
def test_empty_text(reducers, text):
    for reducer in reducers.values():
        for budget in BUDGETS:
            for per in ("sentence", "line"):
                assert reducer.reduce(text, per=per, **budget).record() == {"reduced": text, "sentences": []}


def test_other_languages_are_left_alone_and_flagged(reducers):
    english = "The council did not approve the plan that the mayor had put forward last year."
    mixed = "Hôm nay mình đã check mail rồi gửi lại file report cho cả team từ rất sớm."
    result = reducers["viterbi"].reduce(f"{english} {mixed}", max_words=9)
    assert result.statuses == ["foreign", "ok"]
    assert result.text.startswith(english) and mixed not in result.text
    assert reducers["viterbi"].reduce("Chieu nay ca lop minh se ra san de tap luyen.").statuses == ["ok"]


@pytest.mark.parametrize("method", METHODS)
def test_abbreviations_keep_their_name_and_one_dot(reducers, method):
    text = "Xe chở rau, củ, quả v.v. từ TP. Cần Thơ đã đến TP. Huế trong những ngày nắng nóng kéo dài."
    for limit in range(3, 20):
        reduced = reducers[method].reduce(text, max_words=limit, keep="v.v.").text
        assert not re.search(r"\.\.|TP\.(?! (Cần Thơ|Huế))", reduced), reduced


@pytest.mark.parametrize("limit", [5, 8, 12, 30])
def test_an_invisible_space_is_cut_as_an_ordinary_one(reducers, limit):
    text = "Nhà trường không\u200bcho phép học sinh mang điện thoại vào phòng thi trong kỳ thi năm nay."
    hidden, plain = (reducers["viterbi"].reduce(each, max_words=limit) for each in (text, text.replace("\u200b", " ")))
    assert hidden.text.replace("\u200b", " ") == plain.text
    assert "không cho" not in hidden.text


@pytest.mark.parametrize("end", [".”", "”.", "!”", "...”", " .”"])
@pytest.mark.parametrize("budget", [{"max_words": 2}, {"max_words": 3}, {"max_chars": 14}, {"ratio": 0.3}], ids=str)
def test_a_result_never_runs_into_the_next(reducers, end, budget):
    text = f"Bác bảo vệ nói: “Cổng trường sẽ đóng lúc sáu giờ tối{end} Nhiều phụ huynh vì thế đã đến đón con sớm hơn."
    first, second = re.fullmatch(r"(.+?[.!]”?) (\w.*)", reducers["viterbi"].reduce(text, **budget).text).groups()
    assert max(len(first), len(second)) <= budget.get("max_chars", 99)
    assert len(first.split()) <= budget.get("max_words", 99)


@pytest.mark.parametrize("phrase", ["o cho", "ở chợ"])
def test_phrases_are_found_in_text_without_accents(reducers, phrase):
    text = "Con trai cua ong Lam bi bat vi trom xe may o cho."
    assert "o cho" in reducers["viterbi"].reduce(text, max_words=6, keep=phrase).text
    assert 0 <= reducers["viterbi"].risk(text, "Con trai ong Lam o cho.") <= 1
