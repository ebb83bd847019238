import json
import re
import textwrap
from pathlib import Path

import pytest

from reducer.formats import documents, text

GOLD = "Hôm qua, giá vàng trong nước đã tăng rất mạnh theo đà thế giới."
CODE = "\n\n```python\nx = tinh_tong(a, b)\n# Dòng này là một lời chú thích rất dài của tác giả.\n```\n"
MARKDOWN = f"**Hôm qua, giá vàng đã tăng mạnh.**{CODE}"
PAGE = f'<!DOCTYPE html>\n<html><p title="{GOLD}">\n{GOLD}</p></html>\n'


def saved(name, content, encoding="utf-8"):
    Path(name).write_bytes(content.encode(encoding))
    return name


def test_markdown_is_the_same_named_piped_or_in_a_field(reduce):
    named = reduce("--max-words", "4", saved("a.md", MARKDOWN)).stdout
    assert re.fullmatch(rf"\*\*\w[^*]{{5,20}}\*\*{re.escape(CODE)}", named)
    for options in [], ["--lines"], ["--input-format", "markdown"], [saved("a.mdx", MARKDOWN)]:
        assert reduce("--max-words", "4", *options, stdin=MARKDOWN).stdout == named
    record = reduce("--max-words", "4", stdin=json.dumps({"text": MARKDOWN})).stdout
    assert json.loads(record)["reduced"] == named
    assert reduce("--max-words", "4", "a.md", saved("b.txt", MARKDOWN)).stdout == named * 2


def test_a_page_is_written_as_the_same_page(reduce, reducers):
    expected = reducers["viterbi"].reduce(PAGE, format="html", max_words=5).text
    assert expected.count(GOLD) == 1
    reduce("--max-words", "5", saved("a.html", PAGE), "-o", "b.html")
    assert Path("b.html").read_text(encoding="utf-8") == expected == reduce("--max-words", "5", stdin=PAGE).stdout
    assert "\\u003c!DOCTYPE html>" in reduce("--format", "html", "a.html").stdout


@pytest.mark.parametrize(("name", "content"), [("a.txt", MARKDOWN), ("a.md", MARKDOWN), ("a.html", PAGE), ("a.md", "")])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_ratio_of_one_copies_the_file(reduce, name, content, encoding):
    reduce("--ratio", "1", saved(name, content.replace("\n", "\r\n"), encoding if content else "utf-8"), "-o", "out")
    assert Path("out").read_bytes() == Path(name).read_bytes()


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
def test_a_diff_keeps_the_lines(reduce, name):
    source = textwrap.fill(f"{GOLD[:-1]} và {GOLD.lower()}", 50) + CODE
    shown = reduce("--format", "diff", "--max-words", "6", saved(name, source)).stdout
    assert "[-" in shown and re.sub(r"\[-|-\]", "", shown) == source


def test_a_wrapped_sentence_is_one_record(reduce):
    wrapped = textwrap.fill(GOLD, 60).replace("\n", "\r\n")
    records = reduce("--format", "jsonl", stdin=f"{wrapped}\r\n\r\n").stdout.splitlines()
    assert [json.loads(record)["text"] for record in records] == [wrapped, ""]
    assert reduce("--alternatives", "2", stdin=wrapped).stdout.count("\n") == 0
    assert reduce("segment", stdin=wrapped).stdout == reduce("segment", stdin=GOLD).stdout


def test_a_pause_in_a_pipe_decides_nothing():
    reviews = "Hàng đẹp, giao nhanh\nshop phục vụ kém\nKhông nên mua\nsản phẩm rất tốt\nSẽ ủng hộ tiếp.\n"
    lines = (reviews + textwrap.fill(GOLD, 60) + "\n").splitlines(keepends=True)

    def items(arrivals):
        blocks = text.read_blocks(arrivals, unwrap=True, followed=False, mark="", joined=False)
        return [item for block in filter(None, blocks) for _, item in block.items]

    paused = [arrival for line in lines for arrival in ([line], [], [])]
    assert items(paused) == items([lines]) and items(paused)[:5] == lines[:5]


def test_what_a_document_cannot_take_is_refused(refusal, monkeypatch):
    assert "--format jsonl" in refusal("--alternatives", "2", saved("a.md", MARKDOWN))
    assert "not converted" in refusal("a.md", "-o", "a.html")
    monkeypatch.setattr(documents, "MAX_DOCUMENT_CHARS", 50)
    assert "at most 50 characters" in refusal("a.md")
