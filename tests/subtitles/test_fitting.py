"""Time first, then moving words, then cutting them; and what counts as one subtitle."""

import random
import re

import pytest

from reducer.subtitles.cues import Cue
from reducer.subtitles.markup import reading_length, shown

WAIT = "Xin lỗi vì để cô chờ."
LONG = "Thật ra thì sáng mai cả nhà mình sẽ phải lên đường thật là sớm đấy nhé."
FIRST, SECOND = "Sáng mai cả nhà mình sẽ về quê thăm ông bà", "ở Nam Định."


@pytest.fixture
def fit(reducers):
    asked = {"max_cps": 17, "extend": 0.5, "move_words": True, "rewrap": True, "max_risk": 1}
    return lambda cues, **options: reducers["viterbi"].reduce_cues(cues, **asked | options)


@pytest.mark.parametrize(
    ("cues", "end"),
    [
        ([(1, 2, WAIT), (4, 5, "Đi thôi.")], 2.236),
        ([(1, 2, WAIT), (2.2, 5, "Đi thôi.")], 2.116),
        ([(1, 2, WAIT), (2.05, 5, "Đi thôi.")], 2),
        ([(1, 2, WAIT), (1.9, 5, "Đi thôi.")], 2),
        ([(1, 2, LONG)], 2.5),
        ([(1, 7.8, f"{LONG} {LONG}")], 8),
        ([(1, 8.2, f"{LONG} {LONG}")], 8.2),
        ([(1, 2, WAIT, "a"), (1.5, 5, "Đi thôi.", "b")], 2.236),
        ([(1, 2, WAIT, "a"), (2.2, 5, "Đi thôi.", "b")], 2.116),
        ([(1, 2, WAIT, "a"), (2.0, 5, "Nhà ga", "b", "", False)], 2.236),
    ],
)
def test_a_fast_cue_takes_only_the_time_that_it_needs_and_may_have(fit, cues, end):
    results = fit(cues)
    assert results[0].end == end
    assert [cue.start for cue in results] == [cue[0] for cue in cues]
    assert end != 2.236 or (results[0].text, results[0].actions) == (WAIT, ("extended",))


def test_a_caller_who_does_not_ask_keeps_times_words_and_lines(reducers):
    cues = [(0, 2, FIRST), (2, 5, SECOND), (9, 19, LONG)]
    results = reducers["viterbi"].reduce_cues(cues, max_cps=17)
    assert [(cue.start, cue.end) for cue in results] == [cue[:2] for cue in cues]
    assert [cue.text for cue in results[1:]] == [SECOND, LONG]


@pytest.mark.parametrize("frame", ["{}", "<i>{}</i>", "{{\\i1}}{}", "<v Lan>{}"])
def test_words_move_to_a_neighbour_with_room_before_any_is_cut(fit, frame):
    first, second = fit([(0, 2.1, frame.format(FIRST)), (2.1, 5, frame.format(SECOND))])
    assert first.actions == second.actions == ("moved",)
    assert (first.text, second.text) == (frame.format(FIRST[:-7]), frame.format(f"ông bà {SECOND}"))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((0, 2.1, FIRST), (2.1, 5, f"- {SECOND}")),
        ((0, 2.1, f"<v Lan>{FIRST}"), (2.1, 5, f"<v Ba>{SECOND}")),
        ((0, 2.1, f"SPEAKER_00: {FIRST}"), (2.1, 5, f"SPEAKER_01: {SECOND}")),
        ((0, 2.1, FIRST), (2.1, 5, f"<i>{SECOND}</i>")),
        ((0, 2.1, FIRST, "", "Lan"), (2.1, 5, SECOND, "", "Ba")),
        ((0, 2.1, FIRST, "Lan"), (2.1, 5, SECOND, "Ba")),
        ((0, 2.1, FIRST), (2.1, 5, "Ở đâu?")),
        ((0, 1.6, FIRST), (3, 6, SECOND)),
    ],
)
def test_no_word_moves_to_another_voice_or_over_a_silence(fit, first, second):
    assert fit([first, second])[1].text == second[2]


@pytest.mark.parametrize(
    ("first", "second", "phrase"),
    [
        ("Nếu còn lái xe với cái thái độ đó", "em sẽ chết đấy!", "thái độ đó"),
        ("Với các hành khách đi cùng trẻ nhỏ", "xin đặc biệt lưu ý!", "trẻ nhỏ"),
        ("Rồi cái bàn ấy bị xoay ngược 180 độ", "và đổ xuống.", "180 độ"),
    ],
)
def test_a_move_never_parts_a_noun_from_what_belongs_to_it(fit, first, second, phrase):
    end = (len(first) - 1) / 17
    assert any(phrase in cue.text.replace("\n", " ") for cue in fit([(0, end, first), (end, 9, second)], max_risk=0))


def test_random_cues_keep_every_rule(fit, sentences):
    chance, cues, now = random.Random(0), [], 0.0
    words = " ".join(chance.sample(sentences, 150)).split()
    while words:
        count = chance.randint(2, 14)
        text, words = " ".join(words[:count]), words[count:]
        cues.append(Cue(now, end := round(now + len(text) / chance.uniform(11, 25), 3), text))
        now = round(end + chance.choice([0, 0, 0.084, 0.3, 2]), 3)
    results = fit(cues, max_risk=0.1)
    for cue, result, following in zip(cues, results, [*cues[1:], Cue(1e9, 1e9, "")], strict=True):
        spare = 17 * (result.end - result.start) + 1e-6 - reading_length(shown(result.text))
        assert result.end == cue.end or cue.end < result.end <= min(cue.end + 0.5, following.start - 0.084) + 1e-6
        assert spare >= 0 or (result.problem and not result.cuts and "moved" not in result.actions)
        assert bool(result.actions) == (result.text != cue.text or result.end != cue.end or bool(result.problem))
        assert result.problem or max(map(len, result.text.split("\n"))) <= 42
    assert {action for each in results for action in each.actions} == {
        "extended",
        "moved",
        "cut",
        "rewrapped",
        "listed",
    }
    moved = fit(cues, max_risk=0)
    assert " ".join(cue.text for cue in moved).split() == " ".join(cue.text for cue in cues).split()


def test_no_cut_could_be_put_back(fit, sentences):
    texts = [text for text in sentences if 30 < len(text) < 70][:80]
    results = fit([(9 * at, 9 * at + (len(text) - 6) / 17, text) for at, text in enumerate(texts)], extend=0)
    spares = [len(text) - 6 - reading_length(cue.text) for text, cue in zip(texts, results, strict=True)]
    cuts = [(end - start, spare) for cue, spare in zip(results, spares, strict=True) for start, end in cue.cuts]
    assert len(cuts) > 20 and all(size + 2 > spare for size, spare in cuts if size > 2)


def test_only_the_vietnamese_of_a_bilingual_cue_counts_and_changes(fit):
    own = "Thật ra thì tối nay anh sẽ phải ở lại công ty", "để làm cho xong cái bản báo cáo này đã."
    other = "Actually I will have to stay at the office tonight", "to get this report finished first."
    for frame in "{0}\n{1}", "{1}\n{0}":
        for times in [(1, 4), (4.1, 7)], [(1, 3), (3.1, 5)]:
            alone = fit([(*time, text) for time, text in zip(times, own, strict=True)], move_words=False)
            both = fit([(*time, frame.format(*pair)) for time, *pair in zip(times, own, other, strict=True)])
            assert [cue.text for cue in both] == list(map(frame.format, [cue.text for cue in alone], other))
            assert [cue.problem for cue in both] == [cue.problem for cue in alone]


def highlighted(text, seconds):
    words = text.split()
    texts = [" ".join([*words[:at], f"<u>{word}</u>", *words[at + 1 :]]) for at, word in enumerate(words)]
    return [(at * seconds, (at + 1) * seconds, text) for at, text in enumerate(texts)]


def test_a_line_repeated_over_touching_cues_is_one_subtitle(fit):
    cues = highlighted("Sáng mai cả nhà mình sẽ về quê.", 0.4)
    assert [(cue.start, cue.end, cue.text, cue.actions) for cue in fit(cues)] == [(*cue, ()) for cue in cues]
    cues = highlighted(LONG, 0.17)
    results = fit(cues)
    assert len({shown(cue.text) for cue in results}) == 1 and all(cue.cuts and "<u>" in cue.text for cue in results)
    assert ["extended" in cue.actions for cue in results] == [False] * (len(cues) - 1) + [True]


def test_speakers_never_share_a_line(fit):
    text = "- Thật ra thì ông Nguyễn Văn Bình không muốn bán căn nhà ở Hải Phòng đâu.\n- Thế à?"
    for seconds in 3, 4, 9:
        (cue,) = fit([(1, 1 + seconds, text)])
        assert cue.text.endswith("\n- Thế à?") and (cue.problem or cue.text.count("\n") == 1)
    assert fit([(0, 5, "- Đi chưa? - Rồi.")])[0].text == "- Đi chưa?\n- Rồi."


def test_a_wide_line_is_rewrapped_or_listed(fit):
    wide, wider = fit([(0, 6, LONG), (10, 30, f"{LONG} {LONG}")])
    assert wide.text.replace("\n", " ") == LONG and wide.actions == ("rewrapped",)
    assert (wider.text, wider.problem) == (f"{LONG} {LONG}", "does not fit in 2 line(s) of 42")


@pytest.mark.parametrize(
    "label", ["[SPEAKER_00]:", "SPEAKER_00:", "Speaker 1:", "(Speaker 2)", "Người nói 1:", "spk_0:", ">>", "[âm nhạc]"]
)
def test_a_recognisers_label_stays_as_it_is(fit, label):
    for text in f"{label} {LONG}", LONG.replace(" thật là", f" {label} thật là"):
        (cue,) = fit([(0, (len(text) - 16) / 17, text)], extend=0)
        assert cue.cuts and re.search(rf"(^|\s){re.escape(label)}\s", cue.text)


@pytest.mark.parametrize("text", [f"♪ {LONG} ♪", "TÁC PHẨM NÀY LÀ HƯ CẤU,\nTẤT CẢ TÊN NHÂN VẬT, TỔ CHỨC"])
def test_a_song_or_a_notice_is_only_listed(fit, text):
    cue, _ = fit([(0, 2, text), (9, 10, "Đi thôi.")])
    assert (cue.text, cue.end, cue.actions) == (text, 2, ("listed",))
