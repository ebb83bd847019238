"""A pipe or a .txt file may hold times, JSON or columns, which would be cut or scored as if they were words."""

import csv
import re
from collections.abc import Sequence

from reducer.formats import subtitles
from reducer.formats.header import column_key

NAMELESS_TABLE = "table"  # it has no header, or one without the field

_HEAD_CHARS = 10_000
_TITLE_LINES = 5
_NAME_WORDS = 4
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_JSON = re.compile(rf"\s*(?:(?:\[\s*)*\{{\s*{_STRING}\s*:|\[\s*{_STRING}\s*(?:,\s*\"|,?\s*$|\]\s*$)|\[\s*\]\s*$)")
_BRACKETS = re.compile(r"\s*(?:\[|\{|\[\s*\{)\s*")
_ARRAY = re.compile(r"\s*\[\s*(?:\{|\]|$)")
_PAGE = re.compile(r"\s*(?:<\?xml[^<>]*>\s*)?<(?:!doctype\s+)?html[\s>]", re.IGNORECASE)
_ID = re.compile(r"\S*\d\S*")


def needs_more(lines: Sequence[str]) -> bool:
    """Whether the format of text that opens so depends on its next line. No line of ordinary prose waits."""
    head = _head(lines)
    if _BRACKETS.fullmatch("".join(head)):
        return True
    return len(head) == 1 and any(_opens_table(_cells(head[0], delimiter)) for delimiter in ",;|")


def json_format(lines: Sequence[str]) -> str:
    return "json" if _ARRAY.match("".join(_head(lines)[:1])) else "jsonl"


def text_format(lines: Sequence[str], field: str) -> str:
    """What text that opens with these lines really is."""
    head = _head(lines)
    if format := subtitles.format_of(lines):
        return format
    if _PAGE.match("".join(head)):
        return "html"
    if _JSON.match("".join(head)):
        return json_format(lines)
    for delimiter in "\t,;|":
        if any(_is_header(line, delimiter, field, titled=number > 0) for number, line in enumerate(head)):
            return "tsv" if delimiter == "\t" else "csv"
    # Columns parted by tabs survive in plain text.
    return NAMELESS_TABLE if len(head) > 1 and any(_are_rows(head[0], head[1], mark) for mark in ",;|") else "text"


def _head(lines: Sequence[str]) -> list[str]:
    return [line[:_HEAD_CHARS] for line in lines[:100] if not line.isspace()][:_TITLE_LINES]


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter))


def _is_header(line: str, delimiter: str, field: str, *, titled: bool) -> bool:
    if delimiter not in line.strip() or line.startswith("|"):  # the latter is Markdown's
        return False
    cells = _cells(line, delimiter)
    unmistakable = not titled and (delimiter == "\t" or delimiter + " " not in line)
    typed = not (titled and delimiter + " " in line) and all(map(_is_name, cells))
    return column_key(field) in map(column_key, cells) and (unmistakable or typed)


def _is_name(cell: str) -> bool:
    return len(cell.split()) <= _NAME_WORDS and not cell.rstrip().endswith((".", "!", "?", "…"))


def _opens_table(cells: list[str]) -> bool:
    """A row of names, or one that opens with an id. Prose has a space after a comma, unless that is a decimal one."""
    if len(cells) < 2 or any(cell.startswith(" ") for cell in cells[1:]):
        return False
    if all(_is_name(cell) and not cell[:1].isdigit() for cell in cells[1:]):
        is_sentence = " " in cells[0] and cells[0][0].isupper() and all(cell[:1].islower() for cell in cells[1:])
        return _is_name(cells[0]) and all(cells[1:]) and not is_sentence
    return bool(_ID.fullmatch(cells[0])) and (len(cells) > 2 or not cells[1][:1].isdigit())


def _are_rows(first: str, second: str, delimiter: str) -> bool:
    above, below = _cells(first, delimiter), _cells(second, delimiter)
    runs_on = len(below) > 1 and second.count('"') % 2 == 1
    unspaced = not any(cell.startswith(" ") for cell in below[1:2])
    has_prose = any(len(cell.split()) > 2 for cell in below)
    return _opens_table(above) and (len(below) == len(above) or runs_on) and unspaced and has_prose
