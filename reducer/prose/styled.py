"""The prose of a text whose markup is not among its characters, as in a word processor's file."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

from reducer.prose.plain import read_line
from reducer.prose.spans import Kind, Prose, Span, as_label, as_name, as_words, show
from reducer.text.wrapping import is_closed

STYLED = "styled"
LINE_BREAK = "\u2028"  # inside a paragraph; "\n" ends one

_LETTER = r"[\w\u0300-\u036f]"
# A link's first letter is left outside its span, so that it can become a capital. Its word still binds the two.
_LINK = re.compile(rf"(?:\w[\u0300-\u036f]*(?=\w))?(\w(?:.*{_LETTER})?)")
_BRACKETED = re.compile(r"[(\[]\w.*[)\]]")
_ANCHOR = re.compile(rf"{_LETTER}|[.?!…]")  # other punctuation may be tidied away, so nothing can hold on to it
_ANCHOR_WITHIN = 20  # characters
_LINE = re.compile(rf"(?<![^{LINE_BREAK}])[^{LINE_BREAK}]*\S")
_RUNS_ON = re.compile(rf"(?<=\S) *{LINE_BREAK} *(?=\w)")


class Role(Enum):
    HELD = auto()  # never changed: a form's value, or somebody's tracked insertion
    OBJECT = auto()  # a word that cannot be read, such as an equation
    NOTE = auto()  # a footnote's mark, which has no text
    LINK = auto()
    FIELD = auto()  # a citation or a cross-reference
    CODE = auto()
    RAISED = auto()


class Part(NamedTuple):
    role: Role
    start: int  # in its paragraph
    end: int


class Passage(NamedTuple):
    """A paragraph of prose."""

    start: int
    end: int
    parts: Sequence[Part]
    is_heading: bool
    is_caption: bool
    list_level: int | None

    def removable(self, start: int, end: int) -> tuple[int, int] | None:
        """A stretch of the text without the paragraph's end, unless it has something that no cut may take."""
        first = bisect_left(self.parts, start - self.start, key=lambda part: part.end)
        last = bisect_left(self.parts, end - self.start + (end >= self.end), key=lambda part: part.start)
        stays = any(part.role in (Role.HELD, Role.OBJECT) for part in self.parts[first:last])
        return None if stays else (start, min(end, self.end))


class StyledText(str):
    """A line for each paragraph. It takes its markup along through all that handles records as strings."""

    passages: Sequence[Passage] = ()

    def passage_at(self, place: int) -> Passage:
        return self.passages[bisect_right(self.passages, place, key=lambda passage: passage.start) - 1]


def read_styled(source: str) -> list[Prose]:
    assert isinstance(source, StyledText)
    return [as_label(prose) for passage in source.passages for prose in _read(source, passage)]


def _read(source: str, passage: Passage) -> Iterator[Prose]:
    """The runs that the paragraph has as plain text, with the spans of its parts among their own."""
    start, text = passage.start, source[passage.start : passage.end]
    spans = [span for part in passage.parts for span in _spans(text, part)]
    breaks = [match for match in _RUNS_ON.finditer(text) if _runs_on(text, match)] if LINE_BREAK in text else []
    spans += [Span(Kind.BREAK_TAG, *match.span(), " ") for match in breaks]
    inner = {text.index(LINE_BREAK, match.start()) for match in breaks}
    flat = re.sub(LINE_BREAK, lambda match: " " if match.start() in inner else LINE_BREAK, text)
    spans = _merged(text, spans)
    ends = [span.end for span in spans]
    for prose in chain.from_iterable(read_line(flat, *line.span()) for line in _LINE.finditer(flat)):
        # A tab that a cut moved to another space could land in what is held.
        own = [span._replace(kind=min(span.kind, Kind.BREAK_TAG)) if spans else span for _, span in prose.spans]
        for number in range(bisect_right(ends, prose.start), len(spans)):
            if (span := spans[number]).start >= prose.end:
                break
            first, last = max(span.start, prose.start), min(span.end, prose.end)
            own.append(span if (first, last) == (span.start, span.end) else _verbatim(text, span.kind, first, last))
        moved = [span._replace(start=span.start + start, end=span.end + start) for span in _merged(text, own)]
        shown = show(source, start + prose.start, start + prose.end, moved)
        yield prose._replace(start=shown.start, end=shown.end, text=shown.text, spans=shown.spans)


def _runs_on(text: str, line_break: re.Match[str]) -> bool:
    before = text[max(line_break.start() - _ANCHOR_WITHIN, 0) : line_break.start()]
    following = text[line_break.end() : line_break.end() + 2]
    return not is_closed(before) and following.islower() and following[1:] not in (")", ".")


def _spans(text: str, part: Part) -> Iterator[Span]:
    role, start, end = part
    own = text[start:end]
    first, last = end - len(own.lstrip()), start + len(own.rstrip())
    if role == Role.LINK:
        if words := _LINK.search(text, start, end):
            yield Span(Kind.ATOMIC, *words.span(1), as_words(words[1]))
    elif role in (Role.CODE, Role.FIELD):
        if first < last:
            is_aside = role == Role.FIELD and _BRACKETED.fullmatch(own)
            yield Span(Kind.ATOMIC, first, last, f"({as_name(own[1:-1])})" if is_aside else as_name(own.strip()))
    elif role == Role.NOTE:
        if (place := anchor(text, start)) is not None:
            yield _verbatim(text, Kind.ATOMIC, place, place + 1)._replace(is_noted=True)
    elif role == Role.RAISED:  # after punctuation, a note's number that was typed
        if first < last and text[start - 1 : start] in tuple(".,;:!?)”"):
            yield Span(Kind.ATOMIC, start, last, unread=text[start:last])
    elif role == Role.OBJECT and first < last:
        yield Span(Kind.FIXED, first, last, as_name(text[first:last]))
    else:
        if first < last:
            yield _verbatim(text, Kind.FIXED, first, last)
        # No cut may take its own spaces, or ask it for a capital, so there its neighbours stay too.
        before = anchor(text, start) if not own or own[0].isspace() or own[0].islower() else None
        after = anchor(text, end - 1, 1) if not own or own[-1].isspace() else None
        yield from (_verbatim(text, Kind.FIXED, place, place + 1) for place in (before, after) if place is not None)


def anchor(text: str, at: int, step: int = -1) -> int | None:
    """The nearest letter or stop on one side of a place."""
    places = range(at + step, min(max(at + step * _ANCHOR_WITHIN, -1), len(text)), step)
    return next((place for place in places if _ANCHOR.match(text, place)), None)


def _verbatim(text: str, kind: Kind, start: int, end: int) -> Span:
    return Span(kind, start, end, text[start:end].replace(LINE_BREAK, " "))


def _merged(text: str, spans: list[Span]) -> list[Span]:
    """In order, and with one span for those that overlap, which is as firm as the firmest."""
    groups: list[list[Span]] = []
    reached = 0
    for span in sorted(spans, key=lambda span: span.start):
        if span.start >= reached:
            groups.append([])
        groups[-1].append(span)
        reached = max(reached, span.end)
    return [
        _verbatim(text, min(span.kind for span in group), group[0].start, max(span.end for span in group))
        if len(group) > 1
        else group[0]
        for group in groups
    ]
