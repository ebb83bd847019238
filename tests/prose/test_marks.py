"""What translators, programmers and writers of manuals have among their prose."""

import pytest

from reducer.text.wrapping import WRAPPED, read_items

CLAUSE = "giá vàng trong nước đã tăng rất mạnh theo đà thế giới."
GOLD = f"Hôm qua, {CLAUSE}"
SHORT = {"ratio": 0.3, "max_risk": 1}


@pytest.fixture
def reducer(reducers):
    return reducers["viterbi"]


@pytest.mark.parametrize(
    "frame",
    ['msgstr "{}"', 'msgstr[0] "{}"', '"{}\\n"', '"a" = "{}";', '  "a": "{}",', "  b: '{}'", '- "{}"', '"""{}"""'],
)
def test_a_string_keeps_its_key_and_quotes(reducer, frame):
    assert reducer.reduce(frame.format(GOLD), **SHORT).text == frame.format(reducer.reduce(GOLD, **SHORT).text)


def test_the_strings_of_one_message_are_not_joined(reducer):
    text = '"Sáng nay, bà con trong xã đã cùng nhau nạo vét con mương "\n"dẫn nước ra cánh đồng phía đông của xã."'
    assert [line[0] + line[-1] for line in reducer.reduce(text, max_words=3).text.split("\n")] == ['""', '""']


def test_an_escaped_break_stays_and_hides_no_word(reducer):
    text = '"Nhà trường không\\ncho phép học sinh mang điện thoại vào phòng thi trong năm nay."'
    short, plain = reducer.reduce(text, max_words=6).text, text.strip('"').replace("\\n", " ")
    assert short.count("\\n") == 1
    assert short.replace("\\n", " ").strip('"').split() == reducer.reduce(plain, max_words=6).text.split()


@pytest.mark.parametrize("format", ["text", "markdown"])
@pytest.mark.parametrize(
    "block",
    [f'!!! note "{GOLD}"', f":::tip {GOLD}", f'=== "{GOLD}"', f"*[VN]: {GOLD}", f"\\[\nx = \\text{{a}} {CLAUSE}\n\\]"],
)
def test_directives_and_formulas_are_copied(reducer, format, block):
    short = reducer.reduce(GOLD, max_words=4).text
    assert reducer.reduce(f"{block}\n\n{GOLD}", format=format, max_words=4).text == f"{block}\n\n{short}"


@pytest.mark.parametrize(
    "line",
    [f'msgid "{GOLD}"', f'  return "{GOLD}"', f"const a = '{GOLD}';", f'git commit -m "{GOLD}"', f"$ ls # {GOLD}"],
)
def test_code_with_vietnamese_in_it_is_copied(reducer, line):
    assert reducer.reduce(line, max_words=3).text == line


@pytest.mark.parametrize(
    "name",
    [
        *("%c", "%S", "%zu", "%g", "%'d", "%#@files@", ":name", "@:a.name", "$1", "$n", "$t(key)", "$(var)", "$USER$"),
        *("<1/>", "<<Tên>>", "__NAME__", "[name]"),
    ],
)
def test_a_placeholder_stays(reducer, name):
    assert name in reducer.reduce(f"Hôm qua, vào lúc sáng sớm {name}, {CLAUSE}", max_words=4).text


@pytest.mark.parametrize("mark", ["<0>ở đây</0>", "[b]ở đây[/b]", "[url=http://a.vn]đây[/url]", "\\(a + b\\)", "[12]"])
def test_a_tag_formula_or_citation_stays_under_a_ratio(reducer, mark):
    short = reducer.reduce(f"Hôm qua, vào lúc sáng sớm {mark}, {CLAUSE}", **SHORT).text
    assert all(part in short for part in mark.replace("ở đây", " ").split())


@pytest.mark.parametrize("per", ["sentence", "line"])
@pytest.mark.parametrize("text", [GOLD.replace("vàng", "vàng[12]"), GOLD.replace(".", " [12]."), f'"{GOLD}"'])
def test_a_hard_limit_counts_citations_and_quotes(reducer, text, per):
    assert all(len(reducer.reduce(text, max_chars=most, per=per).text) <= most for most in range(20, 70))
    assert all(len(reducer.reduce(text, max_words=most, per=per).text.split()) <= most for most in range(4, 16))


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_the_attributes_of_a_heading_are_no_word_of_it(reducer, format):
    heading = "## Cài đặt chương trình trên máy tính của bạn"
    short = reducer.reduce(heading, format=format, **SHORT).text
    assert reducer.reduce(heading + " {#cai-dat}", format=format, **SHORT).text == short + " {#cai-dat}"


@pytest.mark.parametrize("mark", ["[^1]", "[12]"])
def test_a_footnote_mark_that_stays_is_in_no_cut(reducer, mark):
    text = f"Giá vàng tăng{mark} rất mạnh theo đà của thế giới."
    result = reducer.reduce(text, max_words=3, keep="Giá vàng tăng")
    assert mark in result.text and result.cuts and not any(mark in text[start:end] for start, end in result.cuts)


@pytest.mark.parametrize("formula", ["$f(x) = 2 x$", "$x_1, y$", "$2 a$", "$(a) b$"])
def test_a_formula_is_no_placeholder_and_goes_whole(reducer, formula):
    short = reducer.reduce(f"Hôm qua, vào lúc sáng sớm {formula}, {CLAUSE}", format="markdown", max_words=4).text
    assert formula in short or "$" not in short


def test_php_is_copied(reducer):
    code = f'<?php if ($a->b) echo "{GOLD}"; ?>'
    assert code in reducer.reduce(f"<p>{code}</p>", format="html", max_words=4).text


@pytest.mark.parametrize(
    ("following", "joined"),
    [("Tại sao chúng lại mang hình thể con người?", False), ("Hà Nội và nhiều nơi khác nữa ở miền Bắc.", True)],
)
def test_after_a_comma_only_a_name_goes_on_with_a_capital(following, joined):
    text = f"Mưa lớn đã gây ngập nặng ở Hải Phòng, Nam Định, Thái Bình,\n{following}"
    assert (read_items(text, unwrap=True)[0][0] == WRAPPED) == joined


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("x = 5 là nghiệm duy nhất của phương trình đã cho.", False),
        ("f(x) là một hàm số liên tục trên đoạn đã cho.", False),
        ("x = 5  # nghiệm duy nhất của phương trình đã cho", True),
        ("The cat sat on the mat all day long.", True),
    ],
)
def test_a_formula_opens_prose_but_code_and_english_are_foreign(reducer, text, foreign):
    assert (reducer.reduce(text).status == "foreign") == foreign


def test_commas_without_spaces_make_no_table(reduce):
    text = "Hôm qua,tôi đi chợ\nHôm nay,tôi ở nhà rất vui\n"
    assert reduce("--ratio", "1", stdin=text).stdout == text


def test_a_table_is_not_written_as_markdown(refusal):
    assert "not converted to markdown" in refusal("-o", "a.md", stdin=f'id,text\n1,"{GOLD}"\n')
