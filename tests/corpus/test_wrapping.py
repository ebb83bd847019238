import random
import textwrap
import unicodedata

import pytest

from reducer.text.wrapping import MAX_LINES, PADDED_SPACE, Paragraphs, join, split_lines, unwrap

PARAGRAPH = (
    "Sáng nay, bà con trong xã đã cùng nhau nạo vét con mương dẫn nước ra cánh đồng phía đông. Công việc kéo dài "
    "đến tận trưa vì bùn đất đã tích lại suốt nhiều năm. Chiều mai mọi người sẽ trồng thêm cây dọc hai bên bờ."
)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("width", [30, 72, 100])
def test_a_wrapped_paragraph_becomes_one_line_of_the_same_length(end, form, width):
    lines = [unicodedata.normalize(form, line) for line in textwrap.wrap(PARAGRAPH, width)]
    text = f"Tin xã{end}{end}{end.join(lines)}{end} {end}Hết.{end}"
    assert unwrap(text) == f"Tin xã{end}{end}{PADDED_SPACE[: len(end)].join(lines)}{end} {end}Hết.{end}"


@pytest.mark.parametrize(
    "text",
    [
        "Trời đã tối.\nLũ trẻ vẫn chơi.\n",
        "Trời đã tối.\nlũ trẻ vẫn chơi.\n",
        "trời đã tối và\nlũ trẻ vẫn chơi.\n",
        "Trời đã tối và\nlũ trẻ vẫn chơi\n",
        "Giá vàng tăng\niPhone mới có gì lạ?\n",
        "Hồ sơ gồm:\n- đơn xin học\n- hai tấm ảnh.\n",
        "Hồ sơ gồm:\na) đơn xin học\nb) hai tấm ảnh.\n",
        "Trời đã tối và\n\nlũ trẻ vẫn chơi.\n",
        "T" + "a" * 100 + "\nlũ trẻ vẫn chơi.\n",
        "T" + "a" * 100 + "\nTrời đã tối và\nlũ trẻ vẫn chơi.\n",
        "Trời đã tối và\n" + "lũ trẻ vẫn chơi và\n" * MAX_LINES + "hết.\n",
    ],
)
def test_other_lines_are_left_apart(text):
    assert unwrap(text) == text


@pytest.mark.parametrize("text", ["“Trời tối rồi,\nvề thôi.”", "Chợ có rau, cá v.v.\nvà cả bánh.", "  Trời\n  tối…"])
def test_quotes_indents_and_abbreviations_do_not_hide_a_paragraph(text):
    assert unwrap(text) == text.replace("\n", " ")


def test_join_leaves_one_space_for_each_break():
    assert join("  Trời đã \r\n   tối  hẳn.\r\n") == "  Trời đã tối  hẳn."


def test_only_lf_crlf_and_cr_end_a_line():
    assert split_lines("a\u2028b\x0c\x85\x1c\nc\r\nd\re") == ["a\u2028b\x0c\x85\x1c\n", "c\r\n", "d\r", "e"]


def test_paragraphs_do_not_depend_on_how_the_lines_arrive():
    chance = random.Random(1)
    lines = chance.choices(["Trời tối và\n", "trẻ vẫn chơi.\n", "Hết.\n", "\n", "x" * 101 + "\n"], k=2000)
    at_once, singly = Paragraphs(), Paragraphs()
    expected = at_once.feed(lines) + at_once.flush()
    assert [item for line in lines for item in singly.feed([line])] + singly.flush() == expected
    assert "".join(expected) == "".join(lines)
    assert len(expected) < len(lines)


@pytest.mark.parametrize("limit", [{"ratio": 0.8}, {"max_words": 15}])
def test_a_paragraph_is_reduced_alike_with_any_line_end(reducers, limit):
    lines = textwrap.wrap(PARAGRAPH, 30)
    assert len({reducers["viterbi"].reduce(end.join(lines), **limit).text for end in (" ", "\n", "\r\n")}) == 1
