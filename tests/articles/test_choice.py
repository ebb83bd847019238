import re
from itertools import pairwise

import pytest

from reducer.articles.quotations import find_quotations
from reducer.articles.references import points_back
from reducer.text.analysis import analyse

LIMITS = range(25, 250, 9)
LEAD = "Tỉnh Hà Tân vừa khánh thành cầu Bến Lở bắc qua sông Mây sau ba năm thi công."
MORE = (
    "Sở Công Thương dự báo chi phí vận chuyển nông sản của hai huyện sẽ giảm khoảng một phần ba trong năm nay.\n"
    "Trường tiểu học Bến Lở hiện có hơn 200 học sinh sống ở bên kia sông Mây.\n"
)


def staying(text, result):
    return [text[each.start : each.end] for each in result.sentences if each.kept]


def has(sentences, start):
    return any(each.startswith(start) for each in sentences)


@pytest.mark.parametrize("limit", LIMITS)
def test_an_article_keeps_its_order_and_what_is_pointed_at(cut, article, sections, limit):
    result = cut(article, max_words=limit)
    words, kept = iter(re.findall(r"\w+", article.lower())), staying(article, result)
    assert all(word in words for word in re.findall(r"\w+", result.text.lower()))
    for later, earlier in (
        ("Tuy nhiên", "Ông Trần Văn Khoát"),
        ("Ông Khoát", "Ông Trần Văn Khoát"),
        ("Điều này", "Người dân hai bên"),
        ("Ngoài ra", "Sở Công Thương"),
        ("Họ hy vọng", "Tỉnh Hà Tân đang"),
    ):
        assert has(kept, earlier) or not has(kept, later)
    assert has(kept, "Sáng 12/3") or limit < 100
    assert "Trần Văn Khoát" in result.text or "Khoát" not in result.text

    blocks = result.text.removesuffix("\n").split("\n\n")
    assert all(block and "\n" not in block for block in blocks)
    assert blocks[-1] not in sections and not any({*pair} <= {*sections} for pair in pairwise(blocks[1:]))


@pytest.mark.parametrize("marks", [('"', '"'), ('" ', ' "'), ("“", "”"), ("“", ' "'), ('" ', "”")])
@pytest.mark.parametrize("speaker", ["Ông Lê Bá Tùng nói: {}.", "{}, ông Lê Bá Tùng nói."])
@pytest.mark.parametrize("gap", [" ", "\n"])
def test_a_quotation_stays_whole_or_goes_whole(cut, marks, speaker, gap):
    said = f"Cầu Bến Lở là cây cầu lớn nhất tỉnh Hà Tân.{gap}Chúng tôi đã chờ rất lâu.{gap}Ai cũng vui mừng"
    quotation = speaker.format(said.join(marks))
    texts = [cut(f"{LEAD}\n{quotation}\n{MORE}", max_words=limit).text for limit in range(20, 85, 4)]
    assert any(said in text for text in texts)
    for text in texts:
        assert said.join(marks) in text or not re.search('["“”]|chờ|vui|lớn nhất', text)


def test_marks_are_paired_within_their_own_text():
    batch = analyse(['Ông gọi đó là " việc nhỏ " , rồi nói : " Thôi . Về đi " .', 'Bà nói: "Chưa xong.', 'Hết".'])
    starts, ends = batch.words.start, batch.words.end
    found = [batch.joined[starts[first] : ends[last]] for first, last in find_quotations(batch)]
    assert found == ['" việc nhỏ "', '" Thôi . Về đi "', '"Chưa xong.', 'Hết"']


@pytest.mark.parametrize(
    "opening",
    ["Ông nêu quan điểm", "Tuyên bố trên được", "Ngay trong đêm,", "Lần thứ 2 là", "Có nghĩa là", "Hoặc là", "Họ"],
)
def test_wordings_that_point_back(opening):
    assert points_back(f"{opening} đưa ra vào sáng nay.") and not points_back(LEAD)


def test_a_question_and_its_answer_go_together(cut):
    text = f"{LEAD}\nVì sao cây cầu bị chậm tới hai năm?\nTỉnh Hà Tân thiếu vốn để xây cầu Bến Lở qua sông Mây.\n{MORE}"
    kept = [staying(text, cut(text, max_words=limit)) for limit in range(16, 75, 4)]
    assert {(has(each, "Vì sao"), has(each, "Tỉnh Hà Tân thiếu")) for each in kept} == {(True, True), (False, False)}


def test_captions_bylines_and_links_are_no_fillers(cut, article):
    asides = ["Cầu Bến Lở nhìn từ trên cao. Ảnh: Lê Minh", "Theo Báo Hà Tân", "Xem thêm: Sông Mây mùa lũ", "Thu Trang"]
    first, rest = article.split("\n\nHết cảnh")
    text = "\n\n".join([first, asides[0], f"Hết cảnh{rest.strip()}", *asides[1:]])
    for ratio in 0.3, 0.4, 0.5, 0.6, 0.7, 0.8:
        assert not re.search("Lê Minh|Báo Hà Tân|Xem thêm|Thu Trang", cut(text, ratio=ratio).text)


def test_a_repeat_goes_first(cut):
    assert cut(f"{LEAD}\n{LEAD}\n{MORE}", max_words=len(f"{LEAD} {MORE}".split())).text == f"{LEAD}\n{MORE}"


def test_a_ratio_is_passed_rather_than_lose_the_lead(cut):
    assert "khánh thành cầu" in cut(f"{LEAD}\n{MORE}", ratio=0.05).text.lower()


@pytest.mark.parametrize("length", [{"max_words": 30}, {"max_words": 120}, {"ratio": 0.3}])
def test_a_phrase_that_is_asked_for_stays(cut, article, length):
    text = cut(article, keep=["chế biến trái cây"], **length).text
    assert "chế biến trái cây" in text and len(text.split()) <= length.get("max_words", 120)


def test_a_foreign_sentence_stays_whole_or_goes(cut):
    english = "The new bridge was opened to traffic on Monday morning after three years of work."
    for limit in range(8, 75, 6):
        text = cut(f"{LEAD}\n{english}\n{MORE}", max_words=limit).text
        assert len(text.split()) <= limit and (english in text or not re.search("bridge|work", text))
    assert cut(f"{english}\n{english}", max_words=8).text == f"{english}\n{english}"


@pytest.mark.parametrize("ratio", [0.3, 0.5, 0.7])
def test_markdown_keeps_its_headings_code_and_tables(cut, sections, ratio):
    fixed = [
        "```python\ncau = xay('Bến Lở')  # Đây là một câu dài trong mã.\n```",
        "| Cầu | Dài |\n|---|---|\n| Bến Lở | 900 |",
    ]
    blocks = [block for heading, own in sections.items() for block in (f"## {heading}", *own)]
    items = "".join(f"- {line}\n" for line in MORE.replace("hai huyện", "vùng cao").splitlines())
    source = "\n\n".join([*blocks[:3], *fixed, *blocks[3:], f"Tỉnh nêu hai lý do:\n\n{items}"])
    text = cut(source, format="markdown", ratio=ratio).text
    assert all(f"\n{block}\n" in f"\n{text}\n" for block in (*fixed, *(f"## {heading}" for heading in sections)))
    assert "\n\n\n" not in text and not re.search(r"(?m)^- *$", text)
    assert ("\n- " in text) == ("lý do:" in text)


def test_html_loses_whole_elements(cut, sections):
    source = "\n".join(
        f"<h2>{name}</h2>\n" + "\n".join(f"<p>{each}</p>" for each in own) for name, own in sections.items()
    )
    text = cut(source, format="html", ratio=0.4).text
    assert all(re.fullmatch(r"<(h2|p)>[^<]+</\1>", line) for line in text.split("\n"))
    assert text.count("<h2>") == len(sections) and text.count("<p>") < source.count("<p>")


def test_the_command_gives_one_limit_to_a_file(reduce, article, tmp_path):
    (tmp_path / "in.txt").write_text(article, encoding="utf-8")
    assert 100 <= len(reduce("--per", "document", "--max-words", "120", "in.txt").stdout.split()) <= 120


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_steps_go_from_the_bottom_and_a_counted_list_stays_whole(cut, format):
    steps = (
        "Người lái xe nộp hồ sơ ở xã.",
        "Cán bộ kiểm tra giấy tờ.",
        "Tỉnh Hà Tân cấp thẻ qua cầu Bến Lở trên sông Mây.",
    )
    numbered = "".join(f"{number}. {step}\n" for number, step in enumerate(steps, 1))
    counted = "".join(f"- {line}\n" for line in MORE.splitlines())
    source = f"{LEAD}\n\n{numbered}\nTỉnh xây cầu vì hai lý do:\n\n{counted}"
    for limit in range(20, 105, 4):
        text = cut(source, format=format, max_words=limit).text
        assert "123".startswith("".join(re.findall(r"(?m)^(\d)\. ", text)))
        assert text.count("\n- ") == 2 * ("lý do:" in text)


def test_an_alert_goes_with_its_text(cut):
    source = f"{LEAD}\n\n> [!TIP]\n> Tuy nhiên, xe tải nặng chưa được phép đi qua cây cầu này vào ban đêm.\n"
    assert cut(source, format="markdown", max_words=20).text == f"{LEAD}\n"
