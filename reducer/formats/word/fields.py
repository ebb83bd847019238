"""The fields that may go with their words, as an editor would delete them: links, cross-references and citations."""

import re
from collections.abc import Iterator

from reducer.formats.word.markup import Element, attribute, name_of
from reducer.prose.styled import Role

MARKS = ("fldChar", "instrText")

_REFERS = re.compile(r"\s*(?:(HYPERLINK)|(?:PAGE|NOTE)?REF|CITATION|ADDIN)\b", re.IGNORECASE)
_SILENT = {"rPr", "lastRenderedPageBreak", "proofErr", "bookmarkStart", "bookmarkEnd"}


def role_of_field(begin: Element) -> Role | None:
    """Of the field that begins at this mark, if it is one of those and has only plain text, in one paragraph."""
    depth, code, text = 1, "", ""
    for element in _following(begin):
        name = name_of(element)
        if name == "instrText":
            code += element.text or ""
        elif name == "t":
            text += element.text or ""
        elif name == "fldChar":
            depth += {"begin": 1, "end": -1}.get(attribute(element, "fldCharType"), 0)
        elif name not in _SILENT:
            break
        if not depth:
            kind = _REFERS.match(code) if text and text == text.strip() else None
            return kind and (Role.LINK if kind[1] else Role.FIELD)
    return None


def _following(mark: Element) -> Iterator[Element]:
    """The contents of the runs after it, and whatever stands between those."""
    yield from mark.itersiblings()
    for element in mark.getparent().itersiblings():
        yield from element if name_of(element) == "r" else [element]
