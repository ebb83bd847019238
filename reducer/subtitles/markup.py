"""Parting a cue's words from what stays whatever is cut: tags, speakers' dashes and names, and notes on sound."""

import html
import re
from typing import NamedTuple

from reducer.prose.spans import UNSEEN, Kind, Prose, Span, show, width

_TAG = r"</?(?:[a-z][a-z\d]*|[IBUS]|FONT|Font)(?=[ ./>])[^<>\n]*>|<[\d:.]+>|\{[^{}\n]*\}"
_ENTITY = r"&(?:[A-Za-z]+|#\d{1,7}|#[xX][\dA-Fa-f]{1,6});|\\h"
_MARKUP = re.compile(f"({_TAG}|{_ENTITY})")
_LINE_BREAK = re.compile(r"\n|\\N|<[bB][rR] ?/?>")
_NOTE = r"\[[^\[\]]*\]|\([^()]*\)"
_SPEAKER = rf"[-–—‐]+(?!\d)|>>|&gt;&gt;|{_NOTE}"
_FILLER = rf"{_TAG}|[\s♪♫¶…]|\.\.+|{UNSEEN.pattern}|&(?:lrm|rlm|nbsp);|\\h"
# The last two are the halves of a note that runs over two lines.
_LEAD = re.compile(rf"(?:{_FILLER}|{_SPEAKER}|[#*]|\[[^\[\]]*$|^[^\[\]]*\])*")
# The look-ahead keeps a word whole, as a possessive repeat would; those hang before Python 3.11.5.
_NAME = re.compile(r"((?:[^\W\d][\w\u0300-\u036f]*(?![\w\u0300-\u036f]) ?){1,5})(?:\([^()]*\))?:(?: +|$)")
_TRAIL = re.compile(rf"(?:{_FILLER}|[-–—]|(?<![A-Z])[#*]|\[[^\[\]]*\]|(?<=[.!?…] )\([^()]*\))+($)?")
_NEW_SPEAKER = re.compile(rf"{_SPEAKER}|<v[ .]|:")
_NEXT_SPEAKER = re.compile(r"(?<=[.!?…] )(?=[-–—] )")


class Line(NamedTuple):
    lead: str  # tags and marks, as written
    source: str
    prose: Prose
    trail: str
    start: int  # of `words`, in what is shown of the cue

    @property
    def words(self) -> str:
        return self.prose.text

    @property
    def names_speaker(self) -> bool:
        return bool(_NEW_SPEAKER.search(re.sub(r"<(?!v[ .])[^<>]*>", "", self.lead)))


def shown(raw: str) -> str:
    """The text that a viewer sees."""
    return _MARKUP.sub(lambda match: _show(match[0]), _LINE_BREAK.sub("\n", raw))


def shown_on_one_line(raw: str) -> str:
    return shown(raw).replace("\n", " ")


def without_tags(raw: str) -> str:
    return re.sub(_TAG, "", raw)


def reading_length(text: str) -> int:
    """The characters that a viewer reads in what is shown: spaces count, and line breaks do not."""
    return sum(width(line.strip()) for line in text.split("\n"))


def read_lines(raw: str) -> list[Line]:
    """A second speaker on the same line gets a line of their own."""
    lines, start = [], 0
    for written in _LINE_BREAK.split(raw):
        for turn in _NEXT_SPEAKER.split(written):
            lines.append(_read_line(turn, start))
            start += len(shown(turn))
        start += 1
    return [line for line in lines if line.words or line.lead]


def _read_line(raw: str, start: int) -> Line:
    first = _lead_end(raw, 0)
    if (name := _NAME.match(raw, first)) and name[1][0].isupper() and name[1].split()[-1][0].isupper():
        first = _lead_end(raw, name.end())
    last = next((match.start() for match in _TRAIL.finditer(raw, first) if match[1] is not None), len(raw))
    prose = show(raw, first, last, [_span(match) for match in _MARKUP.finditer(raw, first, last)])
    lead, trail = _squeezed(raw[:first], True, not prose.text), _squeezed(raw[last:], False, True)
    return Line(lead, raw, prose, trail, start + len(shown(raw[:first])))


def _span(markup: re.Match[str]) -> Span:
    if visible := _show(markup[0]):
        return Span(Kind.CHARACTER if len(visible) == 1 else Kind.ATOMIC, *markup.span(), visible)
    return Span(Kind.CLOSING if markup[0].startswith("</") else Kind.OPENING, *markup.span())


def split_at_spaces(raw: str, spaces: str) -> list[tuple[str, str]]:
    """Each stretch between any of `spaces` that are outside tags, and the one that follows it."""
    stretches, at = [], 0
    for match in re.finditer(f"{_TAG}|([{spaces}])", raw):
        if match[1]:
            stretches.append((raw[at : match.start()], match[1]))
            at = match.end()
    return [*stretches, (raw[at:], "")]


def _squeezed(marks: str, opens: bool, closes: bool) -> str:
    """Without the spaces that would show doubled, or at the line's start or end."""
    if not marks:
        return marks
    squeezed, spaced, left = "", opens, len("".join(shown(marks).split()))
    for odd, piece in enumerate(_MARKUP.split(marks)):
        for unit in [piece] if odd % 2 else piece:
            visible = _show(unit) if odd % 2 else unit
            if not (visible.isspace() and (spaced or (closes and not left))):
                squeezed += unit
                spaced = visible.isspace() if visible else spaced
                left -= len(visible.strip())
    return squeezed


def _lead_end(raw: str, at: int) -> int:
    lead = _LEAD.match(raw, at)
    return lead.end() if lead else at


def _show(markup: str) -> str:
    if not markup.startswith("&"):
        return "\xa0" if markup == "\\h" else ""
    character = html.unescape(markup)
    return character if len(character) == 1 and character not in "\r\n" else markup
