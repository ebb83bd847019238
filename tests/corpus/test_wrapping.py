import random
import textwrap
import unicodedata

import pytest

from reducer.text.wrapping import CODE, LINE, MAX_LINES, WRAPPED, Lines, join, read_items, split_lines

SENTENCE = (
    "Sáng nay, bà con trong xã đã cùng nhau nạo vét con mương dẫn nước ra cánh đồng phía đông, và công việc kéo dài "
    "đến tận trưa vì bùn đất đã tích lại suốt nhiều năm mà không có ai dọn."
)
HEADLINES = [
    "Giá vàng trong nước hôm nay tiếp tục tăng mạnh theo đà thế giới\n",
    "iPhone mới bán chạy tại Việt Nam ngay trong tuần đầu ra mắt\n",
    "Học sinh cả nước được nghỉ Tết chín ngày theo lịch của bộ\n",
    "Vì sao giá xăng trong nước vẫn chưa giảm sau ba kỳ điều hành?\n",
]


def kinds(text):
    return [kind for kind, _ in read_items(text, unwrap=True)]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("width", [40, 72, 100])
@pytest.mark.parametrize("indents", [("", ""), ("- ", "  "), ("> ", "> "), ("    ", "")])
def test_full_lines_are_one_item(end, form, width, indents):
    lines = textwrap.wrap(SENTENCE, width, initial_indent=indents[0], subsequent_indent=indents[1])
    wrapped = unicodedata.normalize(form, end.join(lines)) + end
    expected = [(LINE, f"Tin xã{end}"), (WRAPPED, wrapped), (LINE, "Hết.")]
    assert read_items(f"Tin xã{end}{wrapped}Hết.", unwrap=True) == expected


def test_lines_that_were_wrapped_by_their_bytes_are_full_too():
    lines = [""]
    for word in SENTENCE.split():
        lines += [""] * (len(f"{lines[-1]}{word} ".encode()) > 70)
        lines[-1] += f"{word} "
    assert kinds("\n".join(lines)) == [WRAPPED]


@pytest.mark.parametrize(
    "text",
    [
        "Trời đã tối và\nlũ trẻ vẫn chơi.\n",
        "".join(HEADLINES),
        "".join(HEADLINES).lower(),
        "Sản phẩm này dùng rất tốt và giao hàng cũng nhanh\nshop phục vụ kém.\n",
        "Hồ sơ xin học của các em học sinh lớp một năm nay gồm có\n- đơn xin học theo mẫu.\n",
        "Hồ sơ xin học của các em học sinh lớp một năm nay gồm có\na) đơn xin học theo mẫu.\n",
        "Bản sao giấy khai sinh của con có chứng thực của phường;\nđơn xin học theo mẫu.\n",
        "Sáng nay bà con trong xã đã cùng nhau\nnạo vét con mương dẫn nước ra cánh đồng phía đông của làng.\n",
        "T" + "a" * 130 + "\nlũ trẻ vẫn chơi.\n",
    ],
)
def test_other_lines_are_left_apart(text):
    assert set(kinds(text)) == {LINE}


def test_only_a_long_line_that_is_not_closed_waits():
    for line in "Hàng đẹp, giao nhanh\n", SENTENCE[-80:] + "\n", SENTENCE[:-1] + "\n", "```\n", "\n":
        assert len(Lines(unwrap=True).feed([line])) == 1
    assert not Lines(unwrap=True).feed(HEADLINES[:1])
    assert Lines(unwrap=False).feed(HEADLINES[:1])
    assert Lines(unwrap=True).feed(HEADLINES[:1] * (MAX_LINES + 1))


@pytest.mark.parametrize(
    "code",
    [
        "```python\n# Đây là chú thích.\n\n~~~\n```\n",
        "> ````\n> ```\n> ````\n",
        "$$\nx + y\n$$\n",
        "<!-- Ghi chú\ncủa tác giả -->\n",
        "<script>\nlet x = 1\n</script>\n",
        '<Video id="a"\n  title="Một hai"\n/>\n',
    ],
)
def test_code_is_followed_to_its_end(code):
    assert kinds(f"Một.\n{code}Hai.\n") == [LINE, *[CODE] * code.count("\n"), LINE]


def test_front_matter_is_code_but_text_under_a_rule_is_not():
    assert kinds("---\ntitle: Một hai\ntags:\n  - ba\n---\nLan: Chào.\n") == [LINE, CODE, CODE, CODE, LINE, LINE]
    assert set(kinds("---\nTrời đã tối.\nLan: Chào.\n")) == {LINE}


def test_join_leaves_one_space_for_each_break():
    assert join("  Trời đã \r\n   tối  hẳn.") == "  Trời đã tối  hẳn."


def test_only_lf_crlf_and_cr_end_a_line():
    assert split_lines("a\u2028b\x0c\x85\x1c\nc\r\nd\re") == ["a\u2028b\x0c\x85\x1c\n", "c\r\n", "d\r", "e"]


def test_items_do_not_depend_on_how_the_lines_arrive():
    parts = [*HEADLINES, textwrap.fill(SENTENCE, 60) + "\n", "Hết.\n", "\n", "```\n"]
    lines = split_lines("".join(random.Random(1).choices(parts, k=1000)))
    expected, singly = read_items("".join(lines), unwrap=True), Lines(unwrap=True)
    assert [item for line in lines for item in singly.feed([line])] + singly.flush() == expected
    assert "".join(text for _, text in expected) == "".join(lines)
    assert {kind for kind, _ in expected} == {LINE, WRAPPED, CODE}
