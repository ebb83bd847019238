import json
import os
import re
import subprocess
import sys

import pytest

from reducer.views.diff import diff

TEXT = "Hôm qua, giá vàng đã tăng mạnh."


def test_cuts_are_bracketed_in_a_pipe(reduce):
    assert reduce("--format", "diff", "--max-words", "4", stdin=f"{TEXT}\n\n").stdout == (
        "[-Hôm qua,-] giá vàng [-đã-] tăng mạnh.\n\n"
    )


def test_the_view_holds_both_the_text_and_its_reduction(reducers, sentences):
    texts = [f"{first} {second}" for first, second in zip(sentences[:200], sentences[200:], strict=False)]
    for text, result in zip(texts, reducers["viterbi"].reduce_many(texts, max_words=12, per="line"), strict=True):
        view = diff(text, result.cuts)
        assert re.sub(r"\[-|-\]", "", view) == text
        assert re.sub(r"\[-.*?-\]|\s", "", view).lower() == result.text.replace(" ", "").lower()


@pytest.mark.skipif(os.name != "posix", reason="uses a pseudo-terminal")
@pytest.mark.parametrize(("no_colour", "expected"), [("", "\x1b[9;31mHôm qua,\x1b[0m giá"), ("1", "[-Hôm qua,-] giá")])
def test_cuts_are_struck_out_in_a_terminal(no_colour, expected):
    screen, terminal = os.openpty()
    command = [sys.executable, "-c", "from cli import main; main()", "--format", "diff", "--max-words", "4"]
    subprocess.run(
        command, input=TEXT.encode(), stdout=terminal, env=os.environ | {"NO_COLOR": no_colour, "TERM": "xterm"}
    )
    os.close(terminal)
    assert os.read(screen, 4096).decode().startswith(expected)
    os.close(screen)


def test_control_codes_in_the_text_are_spelt_out(reduce):
    text = "Giá \x1b]0;tên\x07vàng \x1b[2Jđã \x9b31m tăng\r\b \u202emạnh."
    view = reduce("--format", "diff", "--input-format", "jsonl", stdin=json.dumps({"text": text})).stdout
    assert view.removesuffix("\n").isprintable()
    assert re.sub(r"\[-|-\]", "", view) == "Giá \\x1b]0;tên\\x07vàng \\x1b[2Jđã \\x9b31m tăng\\r\\x08 \\u202emạnh.\n"


def test_a_message_spells_out_control_codes_too(refusal):
    assert refusal("\x1b[2J.txt").startswith("reduce: \\x1b[2J.txt: No such file")


def test_a_colour_code_is_never_halved(reducers, sentences):
    for text in sentences[:100]:
        coloured = " ".join(f"\x1b[1;3{number % 8}m{word}\x1b[0m" for number, word in enumerate(text.split()))
        plain, reduced = (reducers["viterbi"].reduce(each, ratio=0.5).text for each in (text, coloured))
        assert not re.search(r"\x1b(?!\[[\d;]+m)|(?<!\x1b)\[[\d;]+m", reduced)
        assert re.findall(r"\w+", re.sub(r"\x1b\[[\d;]+m", "", reduced)) == re.findall(r"\w+", plain)
