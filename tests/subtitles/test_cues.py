import html
import random
import re
import unicodedata

import pytest

from reducer import InputError
from reducer.subtitles.arranging import Edit
from reducer.subtitles.cues import Cue, split_options
from reducer.subtitles.cutting import Cutter
from reducer.subtitles.limits import Limits
from reducer.subtitles.passages import find_passages

TAG = re.compile(r"<[^<>]*>|\{[^{}]*\}")
LONG = "Thật ra thì sáng mai cả nhà mình sẽ phải lên đường thật là sớm đấy nhé."


def seen(text):
    return unicodedata.normalize("NFC", html.unescape(TAG.sub("", text)))


def length(text):
    return sum(len(line.strip()) for line in seen(text).split("\n"))


def in_a_row(*texts, seconds=2):
    return [Cue(number * seconds, (number + 1) * seconds, text) for number, text in enumerate(texts)]


@pytest.fixture
def shorten(reducers):
    return lambda cues, **options: [cue.text for cue in reducers["viterbi"].reduce_cues(cues, max_risk=1, **options)]


def test_only_a_cue_that_is_too_fast_is_touched(shorten):
    broken = LONG.replace(" phải ", "\nphải ")
    exact = len(LONG) - 1
    assert shorten([(0, 1, broken)], max_cps=exact) == [broken]
    assert shorten([(0, 1, f"<b>{unicodedata.normalize('NFD', broken)}</b>")], max_cps=exact)[0].count(" ") == 15
    assert 40 < length(*shorten([(0, 1, broken)], max_cps=exact - 1)) < exact


def test_tags_survive_and_take_no_room(shorten):
    (plain,) = shorten([(0, 2.4, LONG)], max_cps=17)
    assert shorten([(0, 2.4, f"{{\\an8}}<i>{LONG}</i>")], max_cps=17) == [f"{{\\an8}}<i>{plain}</i>"]
    inner = LONG.replace("lên đường", '<font color="#ff0000">lên đường</font>')
    assert shorten([(0, 2.4, inner)], max_cps=17) == [
        plain.replace("lên đường", '<font color="#ff0000">lên đường</font>')
    ]


@pytest.mark.parametrize(
    "marks", [("- ", "- "), ("-", "-"), ("<v Lan>", "<v Ba>"), ("LAN: ", "[thì thầm] "), ("", "– ")]
)
def test_each_speaker_keeps_a_mark_and_a_line(shorten, marks):
    text = f"{marks[0]}Ơ kìa, thế anh đã ăn cơm chưa vậy?\n{marks[1]}Ừ thì anh cũng vừa mới ăn xong rồi."
    first, second = shorten([(0, 1, text)], max_cps=length(text) - 18)[0].split("\n")
    assert re.fullmatch(rf"{re.escape(marks[0])}[A-ZĐĂƠ].*chưa.*\?", first)
    assert re.fullmatch(rf"{re.escape(marks[1])}[A-ZỪĂ].*ăn.*\.", second, re.IGNORECASE)
    assert length(first + second) <= length(text) - 18


def test_a_sentence_over_several_cues_is_reduced_as_one(reducers, shorten):
    texts = (
        "Nếu mà ngày mai trời vẫn còn mưa to như thế này",
        "thì chắc là chúng ta sẽ không thể nào",
        "ra khơi được đâu.",
    )
    first, second, third = shorten(in_a_row(*texts), max_cps=15)
    assert first.startswith("Nếu") and "mưa" in first and len(first) <= 30
    assert second.islower() and "không" in second and len(second) <= 30
    assert third == texts[2]


@pytest.mark.parametrize(
    ("texts", "sentences"),
    [
        (["Tôi đã gặp", "Lan ở chợ.", "Cô ấy khỏe."], ["Tôi đã gặp Lan ở chợ.", "Cô ấy khỏe."]),
        (["Tôi về đây", "Mai gặp nhé\nỪ", "nếu rảnh"], ["Tôi về đây", "Mai gặp nhé\nỪ nếu rảnh"]),
        (
            ["<i>Tôi định nói...</i>", "...là tôi sai.", "Nhưng mà...", "Thôi."],
            ["Tôi định nói là tôi sai.", "Nhưng mà", "Thôi."],
        ),
        (
            ["Đưa cho tôi", "- cái kéo. - Đây.", "Tôi thì", "- Im đi."],
            ["Đưa cho tôi cái kéo.\nĐây.", "Tôi thì", "Im đi."],
        ),
        (
            ["HÀ NỘI, 1985", "Mẹ về.", "Con thì", "[chuông reo]", "", "ở lại."],
            ["HÀ NỘI, 1985", "Mẹ về.", "Con thì", "", "", "ở lại."],
        ),
    ],
)
def test_where_sentences_run_on(texts, sentences):
    assert [passage.text for passage in find_passages(in_a_row(*texts), separate=False)] == sentences


def test_a_long_silence_ends_a_sentence():
    assert len(list(find_passages([Cue(0, 1, "Tôi đã gặp"), Cue(9, 10, "cô ấy.")], separate=False))) == 2


def test_lines_break_evenly_and_never_inside_a_word(reducers):
    text = "Sáng nay thì các em học sinh của trường tiểu học đã đi tham quan viện bảo tàng thành phố."
    for width in range(20, 60):
        (cue,) = reducers["viterbi"].reduce_cues([(0, 1, text)], max_cps=80, line_width=width, max_lines=5, max_risk=1)
        assert max(map(len, cue.text.split("\n"))) <= width and not cue.problem
        if width > 44:
            assert not re.search(r"học\nsinh|tham\nquan|bảo\ntàng|tiểu\nhọc|của\n", cue.text)


def test_a_cue_that_cannot_be_mended_stays_true_and_says_so(reducers):
    cues = [
        (0, 0.5, "Anh không được mở cánh cửa đó."),
        (5, 5, LONG),
        (9, 10, "We have to leave before they come back."),
    ]
    fast, timeless, foreign = reducers["viterbi"].reduce_cues(cues, max_cps=10)
    assert fast.text == cues[0][2] and "still too fast" in fast.problem
    assert timeless[:5] == (LONG, [], "over", "ends no later than it starts", 0.0)
    assert (foreign.text, foreign.status) == (cues[2][2], "foreign")


def test_a_kept_phrase_stays_and_bad_options_are_refused(reducers, shorten):
    assert "đấy nhé" in shorten([(0, 2.5, LONG)], max_cps=17, keep="đấy nhé")[0].replace("\n", " ")
    for options in (
        {"max_cps": 0},
        {"max_cps": float("nan")},
        {"max_cps": 17, "ratio": 0.5},
        {"max_lines": 0},
        {"alternatives": 2},
    ):
        with pytest.raises(InputError):
            shorten([], **options)


def random_cues(sentences, seed):
    chance, cues, now = random.Random(seed), [], 0.0
    words = " ".join(chance.sample(sentences, 150)).split()
    while words:
        count = chance.randint(1, 16)
        own, words = words[:count], words[count:]
        for mark in chance.sample(
            ["<i>{}</i>", "{}\n", "{}<00:00:01.000>", "<b>{}", "{} &amp;", "{}\n-", "{} </u>"], 2
        ):
            place = chance.randrange(len(own))
            own[place] = mark.format(own[place])
        text = chance.choice(["{}"] * 5 + ["- {}", "♪ {} ♪", "...{}...", "{{\\an8}}{}", "[cười]\n{}", "{}\n<i></i>"])
        text = re.sub(r"\s*\n\s*", "\n", text.format(" ".join(own))).strip()
        cues.append(Cue(now, now := now + round(length(text) / chance.uniform(12, 26), 3), text))
    return cues


@pytest.mark.parametrize("method", ["viterbi", "paper"])
@pytest.mark.parametrize("limit", [{"max_cps": 17}, {"max_chars": 32}, {"max_words": 6}, {"ratio": 0.7}])
def test_any_cue_keeps_its_markup_and_its_limit_or_reports_it(reducers, sentences, method, limit):
    cues = random_cues(sentences, seed=len(str(limit)))
    results = reducers[method].reduce_cues(cues, max_risk=1, **limit)
    for cue, result in zip(cues, results, strict=True):
        before, after = seen(cue.text), seen(result.text)
        assert TAG.findall(result.text) == TAG.findall(cue.text)
        assert [after.count(mark) for mark in ("♪", "[cười]")] == [before.count(mark) for mark in ("♪", "[cười]")]
        assert after.startswith("-") == before.startswith("-") or before[0].isalnum()
        left = list(before)
        for start, end in result.cuts:
            left[start:end] = " " * (end - start)
        assert "".join("".join(left).lower().split()) == "".join(after.lower().split())
        assert set(re.findall(r"\w+", after.lower())) <= set(re.findall(r"\w+", before.lower()))
        assert bool(re.search(r"\w", after)) == bool(re.search(r"\w", before))

        def fits(text, cue=cue):
            return (
                length(text) <= limit.get("max_cps", 1e9) * (cue.end - cue.start) + 1e-6
                and len(seen(text).strip()) <= limit.get("max_chars", 1e9)
                and len(seen(text).split()) <= limit.get("max_words", 1e9)
            )

        assert fits(result.text) or result.problem
        assert fits(result.text) or not result.cuts or "max_cps" not in limit
        assert result.text == cue.text or not fits(cue.text) or "ratio" in limit
        if result.cuts:
            assert "  " not in after and "\n\n" not in result.text
            assert max(map(len, after.split("\n"))) <= 42
            assert after.count("\n") < 2 or result.problem
    assert sum(result.status == "over" for result in results) < len(results) / (3 if "max_cps" in limit else 10)
    assert sum(bool(result.cuts) for result in results) > len(results) / 4


@pytest.mark.parametrize(
    "frame",
    [
        "(thở dài) {}",
        "{} (cười)",
        "{} [cười]",
        "[tiếng cửa\nđóng] {}",
        "Cảnh sát trưởng Nam: {}",
        "LAN (thì thầm): {}",
        "{{y:i}}{}",
        "# {} #",
        "*{}*",
        "&lrm;{}",
        "{}--",
    ],
)
def test_marks_at_the_ends_stay_and_the_words_between_them_are_reduced_as_usual(shorten, frame):
    text = LONG[:-1] if frame.endswith("--") else LONG
    (plain,) = shorten([(0, 1, text)], max_cps=40, line_width=90)
    extra = length(frame.format("x")) - 1 - frame.startswith("&lrm;")
    assert shorten([(0, 1, frame.format(text))], max_cps=40 + extra, line_width=90) == [frame.format(plain)]


@pytest.mark.parametrize("written", ["\\N", "<br>", "<br />", "&nbsp;\n", " \n\n"])
def test_every_way_to_break_a_line_gives_the_same_cue(shorten, written):
    first, second = (LONG.replace(" sẽ ", f"{each}sẽ ") for each in ("\n", written))
    assert shorten([(0, 3, second)], max_cps=17) == shorten([(0, 3, first)], max_cps=17)


def test_a_sentence_that_had_its_own_line_keeps_it_and_a_title_is_no_tag(shorten):
    (cue,) = shorten([(0, 2, "Thật ra thì tôi rất thích <Tây Du Ký> đấy.\n我们走。")], max_cps=17, keep="<Tây Du Ký>")
    assert re.fullmatch(r"[^\n]* <Tây Du Ký>[^\n]*\n我们走。", cue)


def test_rolling_captions_repeat_each_line_as_it_was_shortened(reducers):
    lines = ["thật ra thì hôm nay mình cũng sẽ", "hướng dẫn các bạn nấu món phở rất là ngon", "nhé"]
    timed = [line.replace(" ", "<00:00:01.000><c> ", 1) + "</c>" * (" " in line) for line in lines]
    cues = [(0, 1.5, timed[0]), (1.5, 1.51, lines[0]), (1.51, 3.5, f"{lines[0]}\n{timed[1]}")]
    cues += [(3.5, 3.51, lines[1]), (3.51, 5, f"{lines[1]}\n{timed[2]}")]
    results = reducers["viterbi"].reduce_cues(cues, max_cps=17, max_risk=1)
    first, _, second, _, third = (seen(cue.text).split("\n") for cue in results)
    assert [first[0], second[1]] == [second[0], third[0]] == [results[1].text, results[3].text]
    assert len(first[0]) <= 25 < len(second[1]) <= 33 and third[1] == "nhé"
    assert not any(cue.problem for cue in results)


@pytest.mark.parametrize("limit", [{"max_cps": 17}, {"max_chars": 6000}, {"max_words": 1500}])
def test_a_very_long_cue_is_searched_in_slots_of_bounded_room(reducers, limit):
    cue = Cue(0, 370, " ".join([LONG] * 130))
    fitter = Cutter(reducers["viterbi"].method, [Edit(cue)], Limits(*split_options({"max_lines": 200, **limit})), {})
    starts, rooms = fitter.slots(list(find_passages([cue], separate=False)), [0])
    assert len(starts) > 10 and rooms.max() < 500
    (result,) = reducers["viterbi"].reduce_cues([cue], max_lines=200, max_risk=1, **limit)
    assert not result.problem and len(cue.text) / 2 < len(result.text) < len(cue.text) * 0.75
