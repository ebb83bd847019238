"""Faults that show only on other systems, checked by their causes."""

import ast
import re
from pathlib import Path

from reducer.subtitles.markup import read_lines

ROOT = Path(__file__).parent.parent


def test_no_pattern_is_possessive_or_atomic():
    """Before Python 3.11.5 they can match wrongly, or never finish."""
    sources = [path.read_text("utf-8") for name in ("reducer", "lm", "native") for path in (ROOT / name).rglob("*.py")]
    nodes = [node for source in sources if "import re\n" in source for node in ast.walk(ast.parse(source))]
    strings = [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
    assert len(strings) > 100
    assert [text for text in strings if re.search(r"(?<![\\\[+])(?<!^)[*+?}]\+|\(\?>", text)] == []


def test_a_long_word_is_not_tried_as_every_possible_name():
    word = "A" * 5000
    assert [(line.lead, line.words) for line in read_lines(f"{word}\n{word}: Đi.")] == [
        ("", word),
        (f"{word}: ", "Đi."),
    ]
