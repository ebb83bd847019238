"""The prose of plain text: its lines and columns, without their markers."""

import re

from reducer.prose.markdown import find_marks
from reducer.prose.spans import Kind, Prose, Span, as_label, find_prose
from reducer.text.markers import lead_end
from reducer.text.wrapping import BREAK, CODE, is_closed, read_items

_MARK = re.compile(r"[*_~`\[<&\\{$%|=\t\r\n]")
_DEFINITION = re.compile(r"\s*(?:\[[^\[\]^]+\]:\s*<?(?:[/#.]|\w+:)|:::|!!! )")
_COLUMN = re.compile(r"\t|(?<!\\)\|")
_PROSE_WORDS = 6


def is_bare(text: str) -> bool:
    """Whether it is one line of nothing but prose. Most are, and need no reading."""
    return not (_MARK.search(text) or "://" in text or lead_end(text))


def read_text(source: str, *, unwrap: bool) -> list[Prose]:
    found, at = [], 0
    for kind, item in read_items(source, unwrap=unwrap):
        if kind != CODE:
            found += read_line(source, at, at + len(item.rstrip("\r\n")))
        at += len(item)
    return found


def read_line(source: str, start: int, end: int) -> list[Prose]:
    """Any line break is inside a sentence."""
    line = source[start:end]
    if is_bare(line):
        return [Prose(start, end, line)] if line else []
    if _DEFINITION.match(line):
        return []
    first, last = lead_end(line), len(line.rstrip())
    if first >= last:
        return []
    body, spans = line[first:last], []
    if _MARK.search(body) or "://" in body:
        spans = [Span(Kind.BREAK, *match.span(), " ") for match in BREAK.finditer(body)]
        flat = BREAK.sub(lambda match: " " * len(match[0]), body) if spans else body
        if _MARK.search(flat) or "://" in flat:
            spans += find_marks(flat) + _find_columns(flat)
    shift = start + first
    spans = [span._replace(start=span.start + shift, end=span.end + shift) for span in spans]
    found = list(find_prose(source, shift, start + last, spans)) if spans else [Prose(shift, start + last, body)]
    if found and "\t" not in line[:first]:
        found[0] = found[0]._replace(marker=line[:first] + found[0].marker)
    if "\t" in line.strip() and len(found) > 1:
        longest = max(found, key=lambda prose: len(prose.text))
        found = [prose for prose in found if prose is longest or _is_sentence(prose.text)]
    return list(map(as_label, found)) if _COLUMN.search(line.strip()) or line[first - 2 : first] == "# " else found


def _find_columns(line: str) -> list[Span]:
    """One tab in the middle of a sentence is a space that stays."""
    left, _, right = line.partition("\t")
    goes_on = len(left.split()) >= _PROSE_WORDS and not is_closed(left) and right[:1].islower() and is_closed(right)
    if goes_on and "\t" not in right and "|" not in line:
        return [Span(Kind.BREAK, len(left), len(left) + 1, " ")]
    return [Span(Kind.OTHER, *match.span()) for match in _COLUMN.finditer(line)]


def _is_sentence(cell: str) -> bool:
    """Rather than an id, a name or a label."""
    return len(cell.split()) >= (_PROSE_WORDS // 2 if is_closed(cell) else _PROSE_WORDS + 1)
