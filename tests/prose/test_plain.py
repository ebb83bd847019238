import html
import pickle
import random
import re
import textwrap
import unicodedata
from itertools import combinations

import pytest

from reducer.prose import plain

GOLD = "Hôm qua, giá vàng trong nước đã tăng rất mạnh theo đà thế giới."
PAPERS = (
    "Hồ sơ gồm có:\nbản sao giấy khai sinh của con;\nđơn xin học theo mẫu của trường;\nhai ảnh chân dung mới chụp.\n"
)
HEADLINES = (
    "Giá vàng hôm nay tăng mạnh\niPhone mới bán chạy tại Việt Nam\nvì sao giá xăng vẫn chưa giảm\n"
    "Học sinh cả nước được nghỉ Tết chín ngày.\n"
)
PARAGRAPH = (
    "Sáng nay, bà con trong xã đã cùng nhau nạo vét con mương dẫn nước ra cánh đồng phía đông. Công việc kéo dài "
    "đến tận trưa vì bùn đất đã tích lại suốt nhiều năm. Chiều mai mọi người sẽ trồng thêm cây dọc hai bên bờ."
)
LIMITS = [{"ratio": 0.1, "max_risk": 1}, {}, {"max_words": 5}, {"max_chars": 30}]


@pytest.fixture
def reducer(reducers):
    return reducers["viterbi"]


def words(text):
    return re.findall(r"\w+", text.lower())


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize(("on", "off"), [("\x1b[32m", "\x1b[0m"), ("\x1b[01;31m\x1b[K", "\x1b[m\x1b[K")])
def test_terminal_colours_stay_and_change_no_cut(reducer, limit, on, off):
    own, expected = GOLD.split(), reducer.reduce(GOLD, **limit).text
    for first, end in combinations(range(len(own) + 1), 2):
        text = " ".join([*own[:first], on + " ".join(own[first:end]) + off, *own[end:]])
        before, inside, after = re.split(f"{re.escape(on)}|{re.escape(off)}", reducer.reduce(text, **limit).text)
        assert before + inside + after == expected
        assert set(words(inside)) == set(words(expected)) & set(words(" ".join(own[first:end])))


@pytest.mark.parametrize("text", [PAPERS, HEADLINES])
@pytest.mark.parametrize("limit", LIMITS)
def test_each_line_is_reduced_alone(reduce, reducer, text, limit):
    expected = [reducer.reduce(line, **limit).text for line in text.splitlines()]
    options = [part for name, value in limit.items() for part in (f"--{name.replace('_', '-')}", str(value))]
    assert reduce("--effort", "fast", *options, stdin=text).stdout.splitlines() == expected and all(expected)
    for line, own in zip(reducer.reduce(text, **limit).text.splitlines(), text.splitlines(), strict=True):
        assert set() < set(words(line)) <= set(words(own))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_ratio_of_one_gives_the_same_bytes(reduce, reducer, end):
    text = f"{HEADLINES}{textwrap.fill(PARAGRAPH, 60)}  \n\n- **Một**  hai&nbsp;ba\t4\n".replace("\n", end)
    assert reduce("--ratio", "1", stdin=text).stdout_bytes == text.encode()
    assert reducer.reduce(text, ratio=1).text == text


@pytest.mark.parametrize("end", ["\n", "\r\n", "\n> "])
@pytest.mark.parametrize("width", [45, 60, 72])
def test_a_wrapped_sentence_is_one_sentence_and_keeps_its_lines(reducer, end, width):
    lines = textwrap.wrap(PARAGRAPH, width)
    text = end.lstrip("\r\n") + end.join(lines)
    result = reducer.reduce(text, ratio=0.3, max_risk=1)
    assert len(result.sentences) == 3 and len(result.text) < 0.8 * len(PARAGRAPH)
    for line, own in zip(result.text.split(end), lines, strict=True):
        assert set() < set(words(line)) <= set(words(own))
    short, unwrapped = (reducer.reduce(each, max_words=6).text for each in (text, text.replace(end, " ")))
    assert short.count(end) == len(lines) - 1 and words(short) == words(unwrapped)


def test_a_limit_on_the_whole_text_does_not_run_its_paragraphs_together(reducer):
    lines = [
        "Giá vàng tăng mạnh trong sáng nay. Người mua xếp hàng rất đông từ sớm.",
        "Ngân hàng Nhà nước sẽ đấu thầu vàng. Nhiều chuyên gia lo ngại về điều này.",
        "Đô la giảm giá.",
    ]
    text = reducer.reduce("\n".join(lines), max_words=20, per="line").text
    assert len(text.split()) <= 20
    for line, own in zip(text.split("\n"), lines, strict=True):
        assert set() < set(words(line)) <= set(words(own)) and line == line.strip()
    assert all(reducer.reduce("\n".join(lines), ratio=0.2, per="line").text.split("\n"))


MARKERS = [
    *("2. ", "12) ", "1/ ", "1.2. ", "3.1.4 ", "(3) ", "[4] ", "a) ", "đ) ", "(b) ", "c. ", "IV. ", "ii) ", "① "),
    *("- ", "-", "+ ", "* ", "• ", "– ", "✅ ", "  - [x] ", "> ", ">> ", "## ", "[^1]: ", "\uf0b7\t"),
    *("Điều 5. ", "Điều 12a. ", "Khoản 2: ", "Bước 1: ", "Chương II. ", "Phần I. ", "Câu hỏi 3: "),
    *("[10:32] Lan: ", "10:32 ", "00:01:15 - ", "(10:32) ", "12/03/2024, 10:32 - Minh Anh: "),
    *("Lan: ", "Khách hàng: ", "Cảnh sát trưởng Nam: ", "user_12: ", "Lan (cười): ", "**Lan:** ", "- **Lưu ý**: "),
    *("1- ", "a- ", "II- ", "b.1) ", "1234. ", "o ", "» ", "// ", "== ", "[00:12.00]", ".. note:: ", "__label__tin "),
    *("Ông Nam, giám đốc: ", "home.title = "),
]


@pytest.mark.parametrize("marker", MARKERS)
def test_a_marker_stays_and_the_rest_is_reduced_as_usual(reducer, marker):
    for form, ratio in ("NFC", 0.1), ("NFD", 0.6):
        lead, text = (unicodedata.normalize(form, each) for each in (marker, GOLD))
        expected = lead + reducer.reduce(text, ratio=ratio, max_risk=1).text
        assert reducer.reduce(lead + text, ratio=ratio, max_risk=1).text == expected


@pytest.mark.parametrize(
    "text",
    [
        "2.5 triệu người đã đến dự hội.",
        "-5 độ là mức thấp nhất.",
        "Điều 5 quy định rất rõ việc này.",
        "Bác bảo vệ nói: “Cổng trường sẽ đóng.”",
        "Anh Nguyễn V. T. cho biết giá đã tăng.",
        "Hồ sơ gồm: đơn và ảnh.",
        "12/3/2024 là ngày khai giảng.",
        "Tại Hà Nội, ông nói: Giá sẽ tăng.",
    ],
)
def test_what_only_looks_like_a_marker_is_prose(reducer, text):
    assert reducer.reduce(text).sentences[0].start == 0


def test_a_hard_limit_counts_the_marker_but_no_markup(reducer):
    for limit in range(30, 60, 3):
        assert len(reducer.reduce(f"[10:32] Lan: {GOLD}", max_chars=limit).text) <= limit
    assert len(reducer.reduce(f"a) {GOLD} {GOLD}", max_words=9, per="line").text.split()) <= 9
    marked = GOLD.replace("giá vàng", "<b>[giá&nbsp;vàng](https://example.com/a)</b>")
    assert reducer.reduce(marked, max_chars=len(GOLD)).text == marked
    assert reducer.reduce(marked, max_chars=len(GOLD) - 1).text != marked


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("row", ["17\t{}\ttích cực", "{}\trất là không hài lòng", "\t\t{}\t", "a 1\t{}\t\t0.5"])
def test_columns_survive(reducer, row, limit):
    assert reducer.reduce(row.format(GOLD), **limit).text == row.format(reducer.reduce(GOLD, **limit).text)


@pytest.mark.parametrize("limit", [*LIMITS, {"max_words": 1}])
@pytest.mark.parametrize(
    "holders",
    [
        ("{name}", "{order_id}", "%s"),
        ("{{ user.name }}", "${id}", "%1$s"),
        ("%(name)s", "{n, plural, one {# cái} other {# cái}}", "{0:>5}"),
        ("$NAME", "%ID%", "<gio>"),
    ],
)
def test_every_placeholder_survives_whole(reducer, holders, limit):
    text = "Xin chào {}, đơn hàng {} của bạn đã được giao thành công vào lúc {} hôm nay.".format(*holders)
    assert re.search(".*".join(map(re.escape, holders)), reducer.reduce(text, **limit).text)


@pytest.mark.parametrize("limit", [*LIMITS, {"max_words": 8}])
def test_an_entity_is_one_character(reducer, limit):
    text = "Miễn phí giao h&agrave;ng cho đơn từ 500.000&nbsp;đồng trong nội thành H&#224; Nội."
    assert html.unescape(reducer.reduce(text, **limit).text) == reducer.reduce(html.unescape(text), **limit).text


def test_an_entity_that_comes_to_open_its_sentence_is_a_capital(reducer):
    text = reducer.reduce("Hôm qua, &ocirc;ng ấy đã về nhà.", max_words=4, keep="ông ấy").text
    assert text.startswith("&Ocirc;ng ấy")


def test_offsets_count_the_users_own_text(reducer):
    text = f"😀 - **Hôm qua**, giá&nbsp;vàng <b>đã</b> tăng rất mạnh.\r\n\r\n```\nx\n```\n2. {GOLD}"
    result = pickle.loads(pickle.dumps(reducer.reduce(text, max_words=6, alternatives=3)))
    assert [text[each.start : each.end] for each in result.sentences] == [text[6 : text.index("\r")], GOLD]
    for each in result.alternatives:
        left = list(text)
        for start, end in each.cuts:
            assert not re.search("[<>]", text[start:end])
            left[start:end] = " " * (end - start)
        assert words("".join(left)) == words(each.text)
        cuts = [sentence.riskiest_cut for sentence in each.sentences if sentence.riskiest_cut]
        assert all(left[start] == left[end - 1] == " " for start, end in cuts)
    topics = [text[start:end] for start, end, _ in next(reducer.topic_words([text]))]
    assert "Hôm qua" in topics and "thế giới" in topics


@pytest.mark.parametrize("whole", ["C:\\Users\\lan\\a.txt", "`f(a. B, c)`", "[mục 2. Giá, phí](/a)", "$x + y$"])
def test_code_and_addresses_stay_under_a_ratio_and_are_never_halved(reducer, whole):
    text = f"Tệp nằm ở {whole} và đã được sao lưu rất cẩn thận vào hôm qua."
    assert whole in reducer.reduce(text, ratio=0.1, max_risk=1).text
    for limit in range(1, 14):
        assert set(words(reducer.reduce(text, max_words=limit).text.replace(whole, ""))).isdisjoint(words(whole))


def test_a_break_tag_inside_a_sentence_does_not_end_it(reducer):
    result = reducer.reduce(GOLD.replace(" đã ", " <br/> đã "), ratio=0.3, max_risk=1)
    assert len(result.sentences) == 1 and re.fullmatch(r"\w[^<]* <br/> \w[^<]*", result.text)


def test_a_text_is_reduced_alike_in_any_batch(reducer):
    texts = [GOLD, f"- {GOLD}", "", "```", f"*{GOLD}*\n{GOLD}", "---", GOLD]
    assert list(reducer.reduce_many(texts, max_words=6)) == [reducer.reduce(text, max_words=6) for text in texts]


def test_the_quick_test_for_a_bare_line_agrees_with_the_full_one(monkeypatch):
    chance = random.Random(0)
    words, signs = (
        "Điều Phụ lục Câu hỏi o a A B II ii Giá vàng, tăng iPhone x msgstr",
        '5 5. b) - – 12h30 5% & : " (ảnh)',
    )
    parts = words.split() + signs.split()
    lines = [" ".join(chance.choices(parts, k=chance.randint(2, 6))) for _ in range(30_000)]
    quick = [line for line in lines if plain._ORDINARY.fullmatch(line)]
    monkeypatch.setattr(plain, "_ORDINARY", re.compile("(?!)"))
    assert len(quick) > 200 and [line for line in quick if not plain.is_bare(line)] == []
