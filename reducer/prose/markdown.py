"""The prose of Markdown and MDX, and Markdown's marks in a line of any text."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyromark
from pyromark import Options

from reducer.prose.placeholders import find_placeholders
from reducer.prose.spans import Kind, Prose, Span, as_label, as_name, as_words, find_prose
from reducer.prose.tags import Spans, find_entities
from reducer.text.markers import lead_end
from reducer.text.wrapping import MIN_WIDTH, is_closed

_PARSER = pyromark.Markdown(
    options=Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_GFM
    | Options.ENABLE_MATH
    | Options.ENABLE_WIKILINKS
    | Options.ENABLE_DEFINITION_LIST
    | Options.ENABLE_YAML_STYLE_METADATA_BLOCKS
    | Options.ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS
)
_EMPHASIS = {"Emphasis": 1, "Strong": 2, "Strikethrough": 0}  # the length of its mark, if that is known
_INLINE = {*_EMPHASIS, "Link", "Image", "Text", "Code", "InlineMath", "InlineHtml", "FootnoteReference", "SoftBreak"}
_UNREAD = {"CodeBlock", "HtmlBlock", "MetadataBlock"}
_TAG_NAME = re.compile(r"</?([A-Za-z][^\s/>]*)")
_SPACED_TAG = re.compile(r"<(?<!\S<)/?([A-Za-z]+)>(?!\S)")
# Links and footnotes that are defined elsewhere, citations, and marks of emphasis that only some dialects know.
_REFERENCE = re.compile(r"!?\[([^\[\]\n]{1,500})\]\[[^\[\]\n]{0,100}\]|\[\^[^\[\]\s]{1,100}\]")
_NOTE = re.compile(r"\[(?<=\S\[)\d{1,3}\]")
_CITATION = re.compile(r" (?<=[^\s|] )(\[(?:\d{1,3}|@[^\[\]\n]{1,200})\])(?=[.,;])")
_HIGHLIGHT = re.compile(r"==(?<![\w=]==)(\w[^=\n|]{0,500})(?<=\S)==")
# What opens or closes an admonition or a tab, or defines an abbreviation.
DIRECTIVE = r':::|!!! [a-z]|\?\?\?\+? [a-z]|=== "|\*\[[^\[\]\n]+\]:'
# Those lines; and up to a blank line, MDX's statements and a formula.
_NOT_PROSE = re.compile(
    rf"^(?:(?:import|export) (?=[\w{{*\"'])|\\\[(?=\s))(?:[^\r\n]|\r?\n(?![ \t]*\r?$))*|^[ \t>]*(?:{DIRECTIVE}).*",
    re.MULTILINE,
)
_BLOCK_START = re.compile(r"(?:\d{1,9}(?=[.)](?:\s|$))|(?=(?:[-+*]+|#+|=+)(?:\s|$)|>))")
_NEXT_LINE = re.compile(r"\n[ \t>]*")


def read_markdown(source: str) -> list[Prose]:
    placeholders, masked = find_placeholders(source)
    # The parser knows neither a byte-order mark nor CR alone.
    masked = re.sub(r"\r(?!\n)", "\n", masked)
    skipped = int(masked.startswith("\ufeff"))
    spans = _find_spans(source, masked[skipped:], skipped, placeholders)
    spans += [Span(Kind.OTHER, *match.span()) for match in _NOT_PROSE.finditer(masked)]
    return list(map(as_label, find_prose(source, 0, len(source), spans)))


def find_marks(line: str) -> list[Span]:
    """The spans of one line, which is read as a paragraph whatever it opens with."""
    placeholders, masked = find_placeholders(line)
    spans = _find_spans(line, f"x {masked}", -2, placeholders)
    # A tag that stands alone like a word, as in "the symbol <s>", is one.
    names = Counter(_TAG_NAME.findall(line))
    lone = {match.span() for match in _SPACED_TAG.finditer(line) if names[match[1]] == 1}
    return [
        Span(Kind.FIXED, span.start, span.end, as_name(line[span.start : span.end]))
        if span.kind != Kind.OTHER and (span.start, span.end) in lone
        else span
        for span in spans
        if span.end > 0 and span.start < len(line)
    ]


def escaped(written: str, original: str) -> str:
    """So that no word which a cut has brought to the start of a line opens a list, a heading or a quotation."""
    lines = {original[match.end() :][:4] for match in _NEXT_LINE.finditer(original)} | {original[:4]}
    for start in reversed([0, *(match.end() for match in _NEXT_LINE.finditer(written))]):
        if (mark := _BLOCK_START.match(written, start)) and written[start : start + 4] not in lines:
            written = f"{written[: mark.end()]}\\{written[mark.end() :]}"
    return written


def _events(text: str, shift: int) -> Iterator[tuple[str, str, int, int]]:
    """Each event's name, "Start", "End" or "", and its range in code points."""
    encoded = text.encode(errors="replace")
    events: list[Any] = list(_PARSER.events_with_range(encoded.decode()))
    starts = np.flatnonzero(np.frombuffer(encoded, np.uint8) & 0xC0 != 0x80)
    ranges = starts.searchsorted([(place["start"], place["end"]) for _, place in events]) + shift
    for (event, _), (start, end) in zip(events, ranges.tolist(), strict=True):
        name, edge = _name(event), ""
        if name in ("Start", "End"):
            name, edge = _name(event[name]), name
        yield name, edge, start, end


def _name(event: Any) -> str:
    return event if isinstance(event, str) else next(iter(event))


def _find_spans(source: str, text: str, shift: int, placeholders: list[Span]) -> list[Span]:
    """`text` is what the parser reads, and starts at `shift` in the source. What no inline event covers is OTHER."""
    spans = Spans(source)
    links: list[int] = []  # the spans that opened them
    at, in_prose, unread, last_text = 0, False, False, 0
    has_anchors = "](#" in source  # to headings, by their words
    for name, edge, start, end in _events(text, shift):
        if name in _UNREAD or (name == "Heading" and has_anchors):
            unread = edge == "Start"
        if unread or name not in _INLINE:
            in_prose = in_prose and bool(links)
            continue
        if edge != "End":
            start = max(start, 0)
            escape = name == "Text" and start > at and source[start - 1] == "\\"
            _skip(spans, source, at, start - escape, in_prose)
            if escape:
                spans.append(Span(Kind.CHARACTER, start - 1, start + 1, source[start]))
        in_prose, at = True, end
        if name == "Text":
            spans += find_entities(source, start, end)
            last_text = end
        elif name in _EMPHASIS:
            size = _EMPHASIS[name] or 1 + source.startswith("~~", start)
            at = start + size if edge == "Start" else end
            spans.append(Span(Kind.OPENING if edge == "Start" else Kind.CLOSING, at - size, at, "", start))
        elif edge == "Start":
            links.append(len(spans))
            spans.append(Span(Kind.OPENING, start, at := start + 1))
        elif edge == "End":
            first = min(links.pop(), len(spans) - 1)
            spans.append(Span(Kind.CLOSING, max(last_text, spans[-1].end), end))
            spans.merge(first, as_words if name == "Link" else lambda _: "")
        elif name == "SoftBreak":
            spans.append(Span(Kind.SOFT_BREAK, start, end, " "))
        elif name == "InlineHtml":
            spans.add_tag(tag[1].lower() if (tag := _TAG_NAME.match(source, start)) else "!", start, end)
        else:
            shown = "" if name == "FootnoteReference" else as_name(source[start:end].strip("`$")) or "X"
            spans.append(Span(Kind.ATOMIC, start, end, shown))
    spans.append(Span(Kind.OTHER, max(at, 0), len(source)))
    found = spans.finish(placeholders)
    found += [Span(Kind.ATOMIC, *match.span(), unread=match[0]) for match in _NOTE.finditer(source)]
    found += [Span(Kind.ATOMIC, *match.span(), unread=f"{match[1]} ") for match in _CITATION.finditer(source)]
    matches = [*_REFERENCE.finditer(source), *_HIGHLIGHT.finditer(source)]
    return found + [Span(Kind.ATOMIC, *match.span(), as_words(match[1] or "")) for match in matches]


def _skip(spans: Spans, source: str, start: int, end: int, in_prose: bool) -> None:
    """Account for what lies between two inline events."""
    if not in_prose:
        spans.end_block(start)
        spans.append(Span(Kind.OTHER, start, end))
    elif spans and spans[-1].kind == Kind.SOFT_BREAK and spans[-1].end == start:
        broken = spans[-1].start
        line = source[max(broken - 2 * MIN_WIDTH, 0) : broken].rpartition("\n")[2]
        spans[-1] = Span(Kind.SOFT_BREAK if _runs_on(line, source[end : end + 100]) else Kind.OTHER, broken, end, " ")
    elif start < end and not source[start:end].isspace():
        spans.append(Span(Kind.OPENING, start, end))


def _runs_on(line: str, following: str) -> bool:
    """Markdown joins the lines of a paragraph, but people also write headlines and dialogue that way."""
    if is_closed(line) or line.endswith("}") or following.startswith("{"):
        return False
    word = following.lstrip('*_[`(“"').partition(" ")[0]
    return not lead_end(following) and (word.islower() or len(line) >= 2 * MIN_WIDTH or line.endswith(","))
