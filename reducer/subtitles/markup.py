"""Parting a cue's words from what stays whatever is cut: tags, speakers' dashes and names, and notes on sound."""

import html
import re
from itertools import pairwise
from typing import NamedTuple

from reducer.prose.spans import UNSEEN, Kind, Prose, Span, show, width

_RUBY = r"<rt>[^<>\n]*</rt>"  # a reading above a word, which is no part of the line
_TAG = rf"{_RUBY}|</?(?:[a-z][a-z\d]*|[IBUS]|FONT|Font)(?=[ ./>])[^<>\n]*>|<[\d:.]+>|\{{[^{{}}\n]*\}}"
_ENTITY = r"&(?:[A-Za-z]+|#\d{1,7}|#[xX][\dA-Fa-f]{1,6});|\\h"
_MARKUP = re.compile(f"({_TAG}|{_ENTITY})")
_MAY_BE_MARKUP = re.compile(r"[<{&\\]")
_LINE_BREAK = re.compile(r"\n|\\N|<[bB][rR] ?/?>")
# A character that one format shows and another would take for markup is held as a reference of seven digits.
_LITERAL = re.compile(r"&#(0\d{6});")
SOFT_BREAK = "&#0000032;"  # SubStation's \n, which shows as a space
_BRACED = r"&#0000123;(?:(?!&#000012[35];).)*&#0000125;"
_NOTE = rf"\[[^\[\]]*\]|\([^()]*\)|{_BRACED}"
# What speech recognisers call a speaker: SPEAKER_00, Speaker 1, spk_0, Người nói 2.
_LABEL = (
    r"(?:(?i:speaker|spk|s|unknown|person|người nói|diễn giả|giọng)[ _-]?(?:\d+|[A-Z])? ?[:|](?!\d)"
    r"|(?i:speaker|spk)[ _-]?\d+\b)"
)
_ROLE = r"(?m:^)(?:[^\s:,.]+ ){0,3}[^\s:,.]+:(?= )"  # such as "Người dẫn chuyện:", which may be speech too
NEVER_CUT = re.compile(
    rf"\[[^\[\]\n]*\]:?|\{{[^{{}}\n]*\}}|<\|?\w+\|?>|>>|\b{_LABEL}|\((?i:speaker)[ _]?\w+\):?|{_ROLE}"
)
_SPEAKER = rf"[-–—‐]+(?!\d)|>>|&gt;&gt;|(?:{_NOTE}):?|{_LABEL}"
_FILLER = rf"{_TAG}|[\s♪♫¶…]|\.\.+|{UNSEEN.pattern}|&(?:lrm|rlm|nbsp);|\\h"
# The last two are the halves of a note that runs over two lines.
_LEAD = re.compile(rf"(?:{_FILLER}|{_SPEAKER}|[#*]|\[[^\[\]]*$|^[^\[\]]*\])*")
# The look-ahead keeps a word whole, as a possessive repeat would; those hang before Python 3.11.5.
_NAME = re.compile(r"((?:[^\W\d][\w\u0300-\u036f]*(?![\w\u0300-\u036f]) ?){1,5})(?:\([^()]*\))?:(?: +|$)")
_TRAIL = re.compile(rf"(?:{_FILLER}|[-–—]|(?<![A-Z])[#*]|\[[^\[\]]*\]|{_BRACED}|(?<=[.!?…] )\([^()]*\))+($)?")
_NEW_SPEAKER = re.compile(rf"{_SPEAKER}|<v[ .]|:")
# The first group is the mark of a line's second speaker, with the tags that open before it.
_OPENING = r"(?:<[ibu]>|<font [^<>\n]*>|\{\\[^{}\n]*\}){0,3}"
_NEXT_SPEAKER = re.compile(
    rf"((?:(?<=[.!?…] )|(?<=[.!?…]</[ibu]> )|(?<=[.!?…]</font> )|(?<=[.!?…]\{{\\i0\}} ))"
    rf"{_OPENING}(?:[-–—](?: |(?=[A-ZÀ-ÝĂĐƠƯẠ-Ỹ]))|{_LABEL})"
    rf"|(?<=\S )(?:>> |&gt;&gt; |\[?SPEAKER_\d)|(?:(?<=[\w.!?…>] )|(?<=</v>))<v[ .][^<>\n]*>)|{_TAG}"
)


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
    if not _MAY_BE_MARKUP.search(raw):
        return raw
    return _MARKUP.sub(lambda match: _show(match[0]), _LINE_BREAK.sub("\n", raw))


def shown_on_one_line(raw: str) -> str:
    return shown(raw).replace("\n", " ")


def as_literal(text: str, characters: re.Pattern[str]) -> str:
    return characters.sub(lambda match: f"&#{ord(match[0]):07};", text)


def as_written(raw: str) -> str:
    """Undoes `as_literal`."""
    return _LITERAL.sub(lambda match: chr(int(match[1])), raw.replace(SOFT_BREAK, "\\n"))


def split_at_lines(raw: str) -> list[str]:
    """The lines, with the breaks between them."""
    return re.split(f"({_LINE_BREAK.pattern})", raw)


def split_at_tags(raw: str) -> list[tuple[str, str]]:
    """Each stretch without tags, and the one that follows it."""
    pieces = re.split(f"({_TAG})", _LINE_BREAK.sub("\n", raw))
    return list(zip(pieces[::2], [*pieces[1::2], ""], strict=True))


def without_tags(raw: str) -> str:
    return re.sub(_TAG, "", raw)


def reading_length(text: str) -> int:
    """The characters that a viewer reads in what is shown: spaces count, and line breaks do not."""
    return sum(width(line.strip()) for line in text.split("\n"))


def read_lines(raw: str) -> list[Line]:
    """A second speaker on the same line gets a line of their own."""
    lines, start = [], 0
    for written in _LINE_BREAK.split(raw):
        edges = [match.start() for match in _NEXT_SPEAKER.finditer(written) if match.lastindex]
        for turn in (written[first:end] for first, end in pairwise([0, *edges, len(written)])):
            lines.append(_read_line(turn, start))
            start += len(shown(turn))
        start += 1
    return [line for line in lines if line.words or line.lead]


def shares_a_line(raw: str) -> bool:
    """Whether a line that opens with one speaker's mark has another's too."""
    parted = [line for line in _LINE_BREAK.split(raw) if any(each.lastindex for each in _NEXT_SPEAKER.finditer(line))]
    return any(_are_speakers(read_lines(line)) for line in parted)


def _are_speakers(turns: list[Line]) -> bool:
    """A note before a label is no turn of its own."""
    return sum(bool(turn.words) for turn in turns) > 1 and turns[0].names_speaker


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
