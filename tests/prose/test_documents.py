import random
import re
import textwrap
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from reducer import InputError

GOLD = "Hôm qua, giá vàng trong nước đã tăng rất mạnh theo đà thế giới."
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])

# In a frame, all but the @ must come back byte for byte.
SHARED_FRAMES = [
    "@",
    "- @\n- @",
    "1. @\n2. @",
    "> @",
    "## @",
    "- [ ] @",
    "```py\n# {0}\nx = f(a, b)\n```",
    "<!-- {0} -->",
]
TABLE = "| Tên | Tình hình |\n|---|:-:|\n| @ | @ |"
FRAMES = {
    "text": [*SHARED_FRAMES, TABLE, "17\t@\ttích cực", "[10:32] Lan: @", "Điều 5. @\na) @", '[x]: /a "{0}"'],
    "markdown": [*SHARED_FRAMES, TABLE, "---\n\n    {0}", '<div title="{0}">\n{0}\n</div>', "- @\n  - @", "@\n==="],
    "html": [
        *("<p>@</p>", '<p title="{0}">@<br>@</p>', "<ul>\n  <li>@\n  <li>@</ul>", "<table><tr><td>@<td>@</table>"),
        *("<pre>{0}</pre>", '<script>a = "<p>{0}"</script>', "<!-- {0} -->", "<H2 id=a>@</H2>", "<div>1. @</div>"),
    ],
}
WHOLE = {
    "markdown": ["[{}](https://example.com/a_b?c=1)", "`{}`", '[*{}*](/a "b c")', "{} {{ten}}", "{} ![a b](c.png)"],
    "html": ['<a href="/a?b=1&amp;c=2">{}</a>', "<code>{}</code>", "{} {{{{ ten }}}}", '{} <img alt="a b">'],
}
PAIRED = {
    "markdown": ["**{}**", "*{}*", "~~{}~~", "_{}_", "<b>{}</b>"],
    "html": ["<b>{}</b>", "<span class=a>{}</span>"],
}
STAYS = re.compile(r"!?\[[^\]]*\]\([^)]*\)|`[^`]*`|\{+[^{}]*\}+|<a .*?</a>|<code>.*?</code>|<[^>]*>")


def marked_up(chance, sentence, format):
    words, syntax = sentence.split(), "html" if format == "html" else "markdown"
    for start in sorted(chance.sample(range(0, len(words), 4), min(2, len(words) // 4)), reverse=True):
        end = start + chance.randint(1, 3)
        if "".join(words[start:end]).isalpha():
            words[start:end] = [chance.choice(WHOLE[syntax] + PAIRED[syntax]).format(" ".join(words[start:end]))]
    return " ".join(words)


def random_document(seed, sentences, format):
    """Its text, what lies between its runs of prose, and those."""
    chance = random.Random(seed)
    plain = [each for each in sentences if re.fullmatch(r"\w\w[\w ,]{40,}\.", each)]
    frame = "\n\n".join(chance.choices(FRAMES[format], k=12)).format(GOLD) + "\n"
    rest = frame.replace("\n", chance.choice(["\n", "\r\n"])).split("@")
    runs = [" ".join(marked_up(chance, each, format) for each in chance.sample(plain, 2)) for _ in rest[1:]]
    return "".join(part + run for part, run in zip(rest, [*runs, ""], strict=True)), rest, runs


def is_deletion(short, source):
    remaining = iter(re.findall(r"[^\W_]+", source.lower()))
    return all(word in remaining for word in re.findall(r"[^\W_]+", short.lower()))


def blocks(markdown):
    tokens = PARSER.parse(markdown)
    return [
        (t.type, t.tag, t.markup, t.info, t.attrs, bool(t.content) if t.type == "inline" else t.content) for t in tokens
    ]


def inline(markdown, *types):
    children = [child for token in PARSER.parse(markdown) for child in token.children or ()]
    return [(child.content, child.attrs) for child in children if child.type in types]


def tags(page):
    found, parser = [], HTMLParser()
    parser.handle_starttag = parser.handle_endtag = lambda *tag: found.append(tag)
    parser.feed(page)
    return found


@pytest.mark.parametrize("format", FRAMES)
@pytest.mark.parametrize("limit", [{"ratio": 0.4, "max_risk": 1}, {"max_words": 7}, {"max_chars": 60, "per": "line"}])
@pytest.mark.parametrize("seed", range(8))
def test_only_prose_changes_in_any_document(reducers, sentences, format, limit, seed):
    if format == "text" and "per" in limit:
        limit = {"max_chars": 40}
    source, rest, runs = random_document(seed, sentences, format)
    reducer = reducers["viterbi"]
    text = reducer.reduce(source, format=format, **limit).text
    match = re.fullmatch("([^\r\n\t|]+?)".join(map(re.escape, rest)), text)
    assert match and len(text) < len(source)
    for short, run in zip(match.groups(), runs, strict=True):
        assert is_deletion(short, run) and "  " not in short
        assert set(STAYS.findall(short)) <= set(STAYS.findall(run)) and short.count("{") == run.count("{")
        if "ratio" in limit:
            assert STAYS.findall(short) == STAYS.findall(run)
        if format != "html":
            assert not any(re.search(r"[*_~`\[\]]", content) for content, _ in inline(short, "text"))
    if format == "markdown":
        assert blocks(text) == blocks(source)
        assert "ratio" not in limit or len(inline(text, "strong_open")) == len(inline(source, "strong_open"))
    elif format == "html" and "ratio" in limit:
        assert tags(text) == tags(source)
    assert reducer.reduce(source, format=format, ratio=1).text == source


@pytest.mark.parametrize("format", FRAMES)
def test_any_heap_of_markup_loses_no_mark_that_must_stay(reducers, format):
    chance = random.Random(format)
    marks = [
        *"*_`[]()<>{}|\\&#\n\n\t!$~\r",
        "**",
        "<b>",
        "</b>",
        "<a href=x>",
        "</a>",
        "<code>",
        "](u)",
        "&amp;",
        "\n- ",
    ]
    texts = ["".join(chance.choices([*marks, *re.findall(r"\S+ ", GOLD) * 3], k=40)) for _ in range(300)]
    for text, result in zip(texts, reducers["viterbi"].reduce_many(texts, format=format, max_words=4), strict=True):
        remaining = iter(re.sub(r"[\W_]", "", text.lower()))
        assert all(letter in remaining for letter in re.sub(r"[\W_]", "", result.text.lower()))
        assert all(0 <= start < end <= len(text) for each in result.sentences for start, end in each.kept)
        assert format != "text" or len(re.findall("\r|\n", result.text)) == len(re.findall("\r|\n", text))


@pytest.mark.parametrize("format", ["markdown", "text"])
def test_real_pages_keep_their_structure_and_shrink(reducers, shared, format):
    for path in (shared / "data" / "markdown").glob("*.md"):
        source = path.read_text(encoding="utf-8")
        result = reducers["viterbi"].reduce(source, format=format, max_risk=1)
        assert blocks(result.text) == blocks(source)
        kinds = "link_open", "code_inline", "image", "html_inline"
        assert inline(result.text, *kinds) == inline(source, *kinds)
        before, after = (sum(len(text) for text, _ in inline(each, "text")) for each in (source, result.text))
        assert 0.5 < after / before < 0.75


@pytest.mark.parametrize("limit", [{"ratio": 0.2, "max_risk": 1}, {"max_words": 1}])
def test_each_cell_keeps_something(reducers, limit):
    row = "| Gạo tẻ | Giá đã tăng nhẹ ở các chợ đầu mối của thành phố | 18.000 đồng |\n"
    source = f"| Mặt hàng | Tình hình trong tuần qua | Giá |\n|---|---|---|\n{row}"
    text = reducers["viterbi"].reduce(source, format="markdown", **limit).text
    assert blocks(text) == blocks(source) and [line.count("|") for line in text.splitlines()] == [4, 4, 4]
    assert len(text) < len(source) and ("ratio" not in limit or re.search(r"Gạo tẻ \|.*\| 18.000 đồng", text))


@pytest.mark.parametrize(
    "frame",
    [
        "\ufeff---\ntitle: {0}\n---\n@\n",
        '+++\ntitle = "{0}"\n+++\n\n@',
        'import A from "./a"\nexport const b = "{0}"\n\n@',
        '<Tabs items={{[\n  {{label: "{0}"}},\n]}} />\n\n@',
        ":::tip {0}\n@\n:::",
        "{{/*\n{0}\n*/}}\n\n@",
        "$$\n\\text{{{0}}}\n$$\n\n@",
        "@  \n@\\\n@",
        "@[^1]\n\n[^1]: @",
        "# {0}\n\n@ [Xem](#hôm-qua)",
        "> [!NOTE]\n> @",
        "@\r\r    {0}\r\r@",
    ],
)
def test_what_surrounds_prose_in_markdown(reducers, frame):
    source, short = frame.format(GOLD), reducers["viterbi"].reduce(GOLD, ratio=0.4, max_risk=1).text
    text = reducers["viterbi"].reduce(source.replace("@", GOLD), format="markdown", ratio=0.4, max_risk=1).text
    assert text == source.replace("@", short)


@pytest.mark.parametrize(
    "frame",
    [
        "<!DOCTYPE html><title>{0}</title><style>p {{ a: b }}</style><p>@",
        "<![foo]><p>@</p><![endif]><p>@</p><p title='{0}",
        "<textarea>{0}</textarea><a href=x><h2>@</h2></a>",
        "<pre><b>{0}</b>\n<pre></pre>{0}</pre>@",
        "{{% if a < b %}}<p>\n  @\n</p>{{% endif %}}",
    ],
)
def test_what_surrounds_prose_in_html(reducers, frame):
    source, short = frame.format(GOLD), reducers["viterbi"].reduce(GOLD, max_words=6).text
    text = reducers["viterbi"].reduce(source.replace("@", GOLD), format="html", max_words=6).text
    assert text == source.replace("@", short)


@pytest.mark.parametrize("limit", [{"ratio": 0.3, "max_risk": 1}, {"max_words": 5}])
def test_wrapped_markdown_stays_one_paragraph(reducers, sentences, limit):
    for width, (first, rest) in zip(range(30, 90, 5), [("", ""), ("> ", "> "), ("- ", "  ")] * 4, strict=True):
        paragraph = f"**{' '.join(sentences[width : width + 4])}**"
        source = textwrap.fill(paragraph, width, initial_indent=first, subsequent_indent=rest)
        text = reducers["viterbi"].reduce(source, format="markdown", **limit).text
        assert blocks(text) == blocks(source) and len(inline(text, "strong_open")) == 1 and len(text) < len(source)


def test_a_cut_opens_no_list(reducers):
    source = "Năm đó là năm 2017. Giá vàng tăng."
    text = reducers["viterbi"].reduce(source, format="markdown", max_words=1, keep="2017").text
    assert text.startswith("2017") and blocks(text) == blocks(source)


def test_an_unknown_format_is_refused(reducers):
    with pytest.raises(InputError, match="markdown"):
        reducers["viterbi"].reduce(GOLD, format="md")
