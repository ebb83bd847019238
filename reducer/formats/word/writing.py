"""A document's reduction, laid over its paragraphs."""

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reducer.formats.word.comments import STRANDED, Commenter, wording
from reducer.formats.word.document import Document
from reducer.formats.word.edits import Edit, Stretch, find_edits
from reducer.formats.word.paragraphs import Paragraph
from reducer.formats.word.revisions import Reviser
from reducer.prose.styled import Role, anchor
from reducer.result import Result, Sentence

_ANNOTATED = ("comments", "footnotes", "endnotes", "header", "footer", "styles", "numbering")


class _Reduced(NamedTuple):
    paragraph: Paragraph
    start: int  # in the document's text
    text: str
    cuts: Sequence[Stretch]  # in the paragraph
    sentences: Sequence[Sentence]


def track_changes(document: Document, result: Result) -> None:
    package = document.package
    if not (changed := [each for each in _by_paragraph(document, result) if each.text != each.paragraph.text]):
        return
    others = [part for kind in _ANNOTATED for part in package.related(kind)]
    reviser = Reviser([package.edit(package.main), *map(package.read, others)])
    commenter, stranded = Commenter(package, reviser), 0
    for paragraph, start, text, cuts, sentences in changed:
        edits = find_edits(paragraph.text, cuts, text)
        changes = reviser.apply(paragraph, edits)
        if not text:
            reviser.delete_mark(paragraph)
        for sentence in sentences:
            first, last = sentence.riskiest_cut or (sentence.start, sentence.end)
            if (lines := wording(sentence)) and (number := _edit_in(edits, first - start, last - start)) is not None:
                commenter.add(changes[number], lines)
        anchors = [anchor(paragraph.text, part.start) for part in paragraph.parts if part.role == Role.NOTE]
        lost = [number for at in anchors if at is not None and (number := _edit_in(edits, at, at + 1)) is not None]
        for number in dict.fromkeys(lost):
            commenter.add(changes[number], STRANDED)
        stranded += len(lost)
    if stranded:
        note = "%s: %d footnote(s) or endnote(s) stay, though their words are cut; a comment marks each place"
        logging.getLogger(__name__).warning(note, package.name, stranded)


def _by_paragraph(document: Document, result: Result) -> Iterator[_Reduced]:
    sentences, cuts, start = result.sentences, result.cuts, 0
    starts = [sentence.start for sentence in sentences]
    for paragraph, line in zip(document.paragraphs, result.text.split("\n") if document.text else (), strict=True):
        end = start + len(paragraph.text)
        own = sentences[bisect_left(starts, start) : bisect_left(starts, end)]
        inside = [
            (first - start, last - start)
            for first, last in cuts[bisect_left(cuts, (start,)) : bisect_left(cuts, (end,))]
        ]
        yield _Reduced(paragraph, start, line if line.strip() else "", inside, own)
        start = end + 1


def _edit_in(edits: Sequence[Edit], start: int, end: int) -> int | None:
    """The first that touches a stretch of the paragraph, if any does."""
    number = bisect_right(edits, start, key=lambda edit: edit.end)
    return number if number < len(edits) and edits[number].start < end else None
