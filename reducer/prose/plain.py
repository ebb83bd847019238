"""The prose of plain text: its lines and columns, without their markers."""

import re

from reducer.prose.markdown import DIRECTIVE, find_marks
from reducer.prose.spans import Kind, Prose, Span, as_label, find_prose
from reducer.text.markers import CAPITALS, SMALL_LETTERS, STRING, lead_end
from reducer.text.wrapping import BREAK, CODE, is_closed, read_items

_MARK = re.compile(r"[*_~`\[<&\\{$%|=\t\r\n:](?:(?<!:)|//|(?<!\w:)[a-z])(?<!\d%)(?!(?<=&) )")
# Three ordinary words, and then no mark, colon or straight quotation mark: one quick test that settles most lines.
_ORDINARY = re.compile(
    rf"[{CAPITALS}](?:[{SMALL_LETTERS}]*,? [{CAPITALS}]?(?=[{SMALL_LETTERS}]{{2}})){{2}}[^*_~`\[<&\\{{$%|=\t\r\n:\"']*"
)
# Definitions and directives of Markdown, a prompt, and a statement or command that ends with a string.
_NOT_PROSE = re.compile(
    rf"\s*(?=\S)(?:\[[^\[\]^]+\]:\s*<?(?:[/#.]|\w+:)|{DIRECTIVE}|\$ [a-z.]"
    r"|(?:[a-z_]+ |(?=[ -!#-&(-~]*?(?: = | --?[a-z]))"
    r"""[A-Za-z][ -!#-&(-~]*)(?P<quote>["']).*(?P=quote)[;)]*\s*$)"""
)
_ESCAPED_BREAK = re.compile(r"(?<!\\)(?:\\r)?\\n(?=(.?))")
_COLUMN = re.compile(r"\t|(?<!\\)\|")
_PROSE_WORDS = 6


def is_bare(text: str) -> bool:
    """Whether it is one line of nothing but prose. Most are, and need no reading."""
    if _ORDINARY.fullmatch(text):
        return True
    return not (_MARK.search(text) or lead_end(text) or STRING.match(text) or _NOT_PROSE.match(text))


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
    string = STRING.match(line)
    first, last = string.span("inside") if string else (0, len(line))
    first, last = lead_end(line, first), len(line[:last].rstrip())
    if first >= last or (not string and _NOT_PROSE.match(line)):
        return []
    body, spans = line[first:last], []
    if _MARK.search(body):
        spans = [Span(Kind.BREAK, *match.span(), " ") for match in BREAK.finditer(body)]
        flat = BREAK.sub(lambda match: " " * len(match[0]), body) if spans else body
        if _MARK.search(flat):
            spans += _find_escaped_breaks(flat, quoted=bool(string)) + find_marks(flat) + _find_columns(flat)
    shift = start + first
    spans = [span._replace(start=span.start + shift, end=span.end + shift) for span in spans]
    found = list(find_prose(source, shift, start + last, spans)) if spans else [Prose(shift, start + last, body)]
    if found and "\t" not in line[:first]:
        found[0] = found[0]._replace(marker=line[:first] + found[0].marker + line[last:].strip())
    if "\t" in line.strip() and len(found) > 1:
        longest = max(found, key=lambda prose: len(prose.text))
        found = [prose for prose in found if prose is longest or _is_sentence(prose.text)]
    return list(map(as_label, found)) if _COLUMN.search(line.strip()) or line[first - 2 : first] == "# " else found


def _find_escaped_breaks(line: str, *, quoted: bool) -> list[Span]:
    """Outside a string, a letter in lower case after one makes it a command of TeX, or part of a path."""
    matches = _ESCAPED_BREAK.finditer(line)
    return [Span(Kind.BREAK, *each.span(), " ") for each in matches if quoted or not each[1].islower()]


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
