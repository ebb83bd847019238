"""The prose of an HTML page."""

import re
from html.parser import HTMLParser
from itertools import pairwise

from reducer.prose.placeholders import find_placeholders
from reducer.prose.spans import Kind, Prose, Span, as_label, find_prose
from reducer.prose.tags import Spans, find_entities

_TEXT, _COMMENT, _DECLARATION = "", "!", "!doctype"
_WHITE_SPACE = re.compile(r"[ \t\r\n\f]{2,}|[\t\r\n\f]")


class _Tokens(HTMLParser):
    """Where each tag or text starts, and its name."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self._lines = [0, *(match.end() for match in re.finditer("\n", source))]
        self.found: list[tuple[int, str]] = []
        # The parser raises at a marked section that it does not know, where browsers see a comment. It is never
        # closed: what it cannot finish is an open tag, which is no prose, and which would take quadratic time.
        self.feed(source.replace("<![", "<!x") + " ")
        self._note(_DECLARATION)

    def _note(self, name: str) -> None:
        line, column = self.getpos()
        self.found.append((self._lines[line - 1] + column, name))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._note(tag)

    handle_startendtag = handle_starttag

    def handle_endtag(self, tag: str) -> None:
        self._note(tag)

    def handle_data(self, data: str) -> None:
        self._note(_TEXT)

    def handle_comment(self, data: str) -> None:
        self._note(_COMMENT)

    handle_pi = handle_comment

    def handle_decl(self, decl: str) -> None:
        self._note(_DECLARATION)


def read_page(source: str) -> list[Prose]:
    placeholders, masked = find_placeholders(source)
    spans, size = Spans(source, is_page=True), len(source)
    tokens = [(min(start, size), name) for start, name in _Tokens(masked).found]
    for (start, name), (end, _) in pairwise([*tokens, (size, _TEXT)]):
        if name != _TEXT:
            spans.add_tag(name, start, end)
            continue
        gaps = [
            Span(Kind.SOFT_BREAK if match[0].strip(" \t\f") else Kind.CHARACTER, *match.span(), " ")
            for match in _WHITE_SPACE.finditer(source, start, end)
        ]
        spans += sorted([*gaps, *find_entities(source, start, end)], key=lambda span: span.start)
    return list(map(as_label, find_prose(source, 0, size, spans.finish(placeholders))))
