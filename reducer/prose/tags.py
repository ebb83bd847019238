"""What HTML's tags and entities mean for the prose around them, in a page or in other text."""

import html
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator

from reducer.prose.spans import Kind, Span, as_name, as_words, show

_CODE = {"code", "kbd", "samp", "tt", "var", "math", "svg", "ruby", "sup", "sub", "time"}
_UNREAD = {"pre", "script", "style", "textarea", "template", "title", "select", "xmp", "listing"}
_INLINE = re.compile(
    r"a|abbr|b|bd[io]|big|cite|data|del|dfn|em|font|i|img|ins|mark|nobr|q|s|small|span|strike|strong|u|wbr|o:p|!"
)
_BLOCK = re.compile(
    r"p|[bh]r|div|h[1-6]|[oud]l|li|d[dt]|t(?:able|head|body|foot|[rdh])|blockquote|center|details|summary"
    r"|fig(?:ure|caption)|caption|section|article|header|footer|html|head|body"
)
_FOOTNOTE = re.compile(r"\[(?:\w{1,10} )?\w{1,3}\]")
_BREAK = re.compile(r"<[bB][rR] ?/?>\s*(\w+)")
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z\d]{1,31};|#\d{1,7};?|#[xX][\dA-Fa-f]{1,6};?|(?:nbsp|amp)\b)")


def find_entities(source: str, start: int, end: int) -> Iterator[Span]:
    for match in _ENTITY.finditer(source, start, end):
        shown = html.unescape(match[0])
        if len(shown) == 1:
            yield Span(Kind.CHARACTER, *match.span(), " " if shown in "\r\n\t" else shown)
        else:
            yield Span(Kind.ATOMIC, *match.span(), as_name(shown))


class Spans(list[Span]):
    """Collects a source's spans in order, and makes one of each link or piece of code."""

    def __init__(self, source: str, *, is_page: bool = False) -> None:
        self._source, self._is_page = source, is_page
        self._link: int | None = None  # the span that opened it
        self._whole, self._depth, self._opened = "", 0, 0  # an element that is not read into

    def add_tag(self, name: str, start: int, end: int) -> None:
        """A comment's name is "!". Outside a page, a tag that HTML lacks is a placeholder."""
        closes, empty = self._source.startswith("</", start), self._source.endswith("/>", start, end)
        kind = Kind.CLOSING if closes else Kind.OPENING
        if self._whole or (name in _CODE | _UNREAD and not (closes or empty)):
            self.append(Span(kind, start, end))
            if not self._whole:
                self._whole, self._opened = name, len(self) - 1
            self._depth += (name == self._whole and not empty) * (-1 if closes else 1)
            if not self._depth:
                self._end_whole()
        elif _INLINE.fullmatch(name):
            self.append(Span(kind, start, end))
            if name == "a":
                if closes and self._link is not None:
                    self.merge(self._link, as_words)
                self._link = None if closes else len(self) - 1
        elif self._is_page or _BLOCK.fullmatch(name):
            self.append(Span(Kind.OTHER, start, end))
        else:
            self.append(Span(Kind.FIXED, start, end, as_name(self._source[start:end])))

    def merge(self, first: int, stand_in: Callable[[str], str]) -> None:
        """Make one span of those from `first` on. A link around whole blocks has prose of its own."""
        start, end, inside = self[first].start, self[-1].end, self[first:]
        if all(span.kind != Kind.OTHER for span in inside):
            text, before = show(self._source, start, end, inside).text, self._source[start - 1 : start]
            if _FOOTNOTE.fullmatch(text) or (text.isdigit() and before in tuple(".,;:!?)”")):
                self[first:] = [Span(Kind.ATOMIC, start, end, unread=text)]
            elif (shown := stand_in(text)).strip():
                self[first:] = [Span(Kind.ATOMIC, start, end, shown)]
            else:
                self[first:] = [Span(Kind.OPENING, start, end)]
            self._opened = min(self._opened, first)
            self._link = None if self._link is not None and self._link >= first else self._link

    def end_block(self, end: int) -> None:
        """An element that is not read into, and was never closed, reaches to here."""
        if self._whole:
            self[self._opened :] = [Span(Kind.OTHER, self[self._opened].start, end)]
            self._whole, self._depth, self._link = "", 0, None

    def finish(self, placeholders: list[Span]) -> list[Span]:
        """Every span. One that holds a placeholder is as fixed as that is."""
        self.end_block(len(self._source))
        fixed = [span.start for span in placeholders if span.kind == Kind.FIXED]
        for number, span in enumerate(self if fixed else ()):
            if (
                span.kind == Kind.ATOMIC
                and span.shown
                and bisect_left(fixed, span.start) < bisect_left(fixed, span.end)
            ):
                self[number] = span._replace(kind=Kind.FIXED)
        return [self._inner_break(span) if span.kind == Kind.OTHER else span for span in self] + placeholders

    def _inner_break(self, span: Span) -> Span:
        """A <br> in the middle of a sentence does not end it."""
        tag, before = _BREAK.match(self._source, span.start), self._source[max(span.start - 80, 0) : span.start]
        if not (tag and tag[1].islower() and (before.rstrip()[-1:].isalnum() or before.rstrip().endswith(","))):
            return span
        return Span(Kind.BREAK_TAG, span.start - (len(before) - len(before.rstrip(" \t"))), tag.start(1), " ")

    def _end_whole(self) -> None:
        first, name, self._whole = self._opened, self._whole, ""
        if name in _UNREAD or any(span.kind == Kind.OTHER for span in self[first:]):
            self[first:] = [Span(Kind.OTHER, self[first].start, self[-1].end)]
        else:
            self.merge(first, as_name)
