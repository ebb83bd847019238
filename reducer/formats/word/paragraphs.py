"""The paragraphs of a document as a reader sees them with every tracked change accepted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from reducer.formats.word.fields import MARKS, role_of_field
from reducer.formats.word.markup import Element, attribute, child, name_of
from reducer.formats.word.styles import Look, Styles
from reducer.prose.styled import LINE_BREAK, Part, Role

CHARACTERS = {"tab": "\t", "br": LINE_BREAK, "ptab": "\t", "cr": LINE_BREAK, "noBreakHyphen": "-", "softHyphen": "\xad"}
_SHOWN_AS_SPACE = re.compile("[\n\r\x85\u2028\u2029]")
_TRANSPARENT = {"sdtContent", "smartTag", "customXml", "dir", "bdo"}
_GONE = {"del", "moveFrom"}
_NOTES = {"footnoteReference", "endnoteReference"}
_PICTURES = {"drawing", "pict", "AlternateContent"}
_UNSEEN = re.compile(r"|\w+(?:Pr|Start|End)|proofErr|lastRenderedPageBreak|commentReference|delInstrText|delText")
# A content control with any other property is a form's field, is locked, or is filled in by Word.
_OF_FREE_TEXT = {"id", "tag", "alias", "rPr", "placeholder", "richText", "color", "appearance", "temporary", "citation"}
# The old fonts draw Vietnamese letters in the places of Western ones, and have none of these.
_UNICODE_LETTER = re.compile("[ăđơưĂĐƠƯ\u0300-\u0323\u1ea0-\u1ef9]")


class Piece(NamedTuple):
    """A child of a run, and the text that it shows. A field's marks stand for the whole field."""

    start: int  # in its paragraph
    end: int
    element: Element


@dataclass
class Paragraph:
    element: Element
    look: Look
    text: str = ""
    pieces: list[Piece] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    is_prose: bool = True
    is_legacy: bool = False  # in a font of the time before Unicode
    holds_more: bool = False  # than its text: a picture, say


def read_paragraphs(body: Element, styles: Styles) -> Iterator[Paragraph]:
    """Those that have text, in order."""
    reader = _Reader(styles)
    for element, is_prose in _find(body, True):
        if paragraph := reader.read(element, is_prose):
            yield paragraph


def next_block(element: Element, *, preceding: bool = False) -> str:
    """The name of the paragraph, table or content control beside this one, if there is any."""
    blocks = element.itersiblings("{*}p", "{*}tbl", "{*}sdt", "{*}customXml", preceding=preceding)
    return next(map(name_of, blocks), "")


def _find(parent: Element, is_prose: bool) -> Iterator[tuple[Element, bool]]:
    for element in parent:
        name = name_of(element)
        if name == "p":
            yield element, is_prose
        elif name not in _GONE:
            yield from _find(element, is_prose and (name in _TRANSPARENT or _is_free_text(element)))


def _is_free_text(control: Element) -> bool:
    return name_of(control) == "sdt" and {*map(name_of, control.iterfind("{*}sdtPr/*"))} <= _OF_FREE_TEXT


class _Reader:
    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._fields: list[bool] = []  # for each that is open, whether its result has begun; it may span paragraphs
        self._loose: tuple[Role, int] | None = None  # the role and first piece of an open field that may be cut
        self._runs_on = False

    def read(self, element: Element, is_prose: bool) -> Paragraph | None:
        properties = child(element, "pPr")
        look = self._styles.of_paragraph(properties)
        if not self._runs_on:
            self._paragraph, self._size = Paragraph(element, look), 0
            self._texts: list[str] = []
            self._legacy: list[str] = []
        paragraph = self._paragraph
        paragraph.element, paragraph.look = element, look
        is_drop_cap = attribute(child(properties, "framePr"), "dropCap") in ("drop", "margin")
        self._read_inline(element, Role.HELD if is_drop_cap else None)
        mark_is_gone = any(child(child(properties, "rPr"), name) is not None for name in _GONE)
        self._runs_on = (is_drop_cap or mark_is_gone) and next_block(element) == "p"
        if self._runs_on:
            return None
        paragraph.text, legacy = "".join(self._texts), "".join(self._legacy)
        paragraph.is_legacy = is_prose and _is_legacy(legacy)
        # A field that goes on past a paragraph's end is a table of contents, an index or a bibliography.
        paragraph.is_prose = is_prose and not (paragraph.is_legacy or look.is_code or look.is_generated or self._fields)
        return paragraph if paragraph.text.strip() else None

    def _read_inline(self, parent: Element, role: Role | None) -> None:
        for element in parent:
            name = name_of(element)
            if name == "r":
                self._read_run(element, role)
            elif name in _GONE:
                for mark in element.iterfind("{*}r/{*}fldChar"):  # a field may be only half deleted
                    self._follow_field(mark)
            elif name == "hyperlink":
                self._read_inline(element, role or Role.LINK)
            elif name in _TRANSPARENT or _is_free_text(element):
                self._read_inline(element, role)
            elif name in ("oMath", "oMathPara"):
                self._add("".join(element.itertext("{*}t", with_tail=False)), Role.OBJECT)
            elif not _UNSEEN.fullmatch(name):  # an insertion, a field or a form's value
                self._read_inline(element, Role.HELD)

    def _read_run(self, run: Element, role: Role | None) -> None:
        look = self._styles.of_run(self._paragraph.look, child(run, "rPr"))
        if look.is_code or (look.has_code_font and not self._paragraph.look.has_code_font):
            role = role or Role.CODE
        elif look.is_raised:
            role = role or Role.RAISED
        for element in run:
            name = name_of(element)
            if name in MARKS:
                self._read_field_mark(element, role)
            elif name != "t" and _UNSEEN.fullmatch(name):
                continue
            elif look.is_hidden or name in _PICTURES or not all(self._fields):
                self._paragraph.holds_more = True
            elif name == "t" or name in CHARACTERS:
                text = CHARACTERS.get(name) or element.text or ""
                if text:
                    self._paragraph.pieces.append(Piece(self._size, self._size + len(text), element))
                    is_held = self._fields or (name == "br" and attribute(element, "type") in ("page", "column"))
                    own = self._loose[0] if self._loose else Role.HELD if is_held else role
                    self._add(text, own, is_break=name != "t")
                    self._legacy += [text] * look.has_legacy_font
            else:
                self._paragraph.holds_more = True
                self._add("", Role.NOTE if name in _NOTES else Role.OBJECT)

    def _read_field_mark(self, mark: Element, role: Role | None) -> None:
        pieces, opens = self._paragraph.pieces, not self._fields and attribute(mark, "fldCharType") == "begin"
        if opens and role != Role.HELD and (own := role_of_field(mark)):
            self._loose = own, len(pieces)
        if name_of(mark) == "fldChar":
            self._follow_field(mark)
        if not self._loose:
            self._paragraph.holds_more = True
            return
        pieces.append(Piece(self._size, self._size, mark))
        if not self._fields:
            first, self._loose = self._loose[1], None
            whole = pieces[first].start, self._size
            pieces[first:] = [each if each.start < each.end else Piece(*whole, each.element) for each in pieces[first:]]

    def _follow_field(self, mark: Element) -> None:
        kind = attribute(mark, "fldCharType")
        if kind != "begin":
            del self._fields[-1:]
        if kind != "end":
            self._fields.append(kind == "separate")

    def _add(self, text: str, role: Role | None, *, is_break: bool = False) -> None:
        parts, start = self._paragraph.parts, self._size
        self._texts.append(text if is_break else _SHOWN_AS_SPACE.sub(" ", text))
        self._size += len(text)
        if role and text and parts and parts[-1].role == role and parts[-1].start < parts[-1].end == start:
            parts[-1] = parts[-1]._replace(end=self._size)
        elif role:
            parts.append(Part(role, start, self._size))


def _is_legacy(text: str) -> bool:
    """Many documents name such a font, and are in Unicode all the same."""
    return bool(re.search("[\xa1-\xff]", text)) and not _UNICODE_LETTER.search(text)
