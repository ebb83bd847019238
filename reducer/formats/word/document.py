"""An open document, and its text."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from reducer.formats.documents import MAX_DOCUMENT_CHARS
from reducer.formats.sources import Source
from reducer.formats.word.markup import child
from reducer.formats.word.package import Package
from reducer.formats.word.paragraphs import read_paragraphs
from reducer.formats.word.styles import Styles
from reducer.prose.styled import Passage, StyledText


class Document:
    def __init__(self, package: Package) -> None:
        self.package, styles = package, next(package.related("styles"), None)
        if (body := child(package.read(package.main), "body")) is None:
            package.refuse(f"is damaged: {package.main} has no body")
        self.paragraphs = list(read_paragraphs(body, Styles(package.read(styles) if styles else None)))
        self.text = StyledText("\n".join([paragraph.text for paragraph in self.paragraphs]))
        package.check_size(len(self.text), MAX_DOCUMENT_CHARS, "characters")
        passages, start = [], 0
        for paragraph in self.paragraphs:
            end, look = start + len(paragraph.text), paragraph.look
            if paragraph.is_prose:
                passages.append(Passage(start, end, paragraph.parts, look.is_heading, look.is_caption, look.list_level))
            start = end + 1
        self.text.passages = passages
        if legacy := sum(paragraph.is_legacy for paragraph in self.paragraphs):
            note = "%s: %d paragraph(s) in a TCVN3 or VNI font are left whole; convert them to Unicode, as UniKey does"
            logging.getLogger(__name__).warning(note, package.name, legacy)


@contextmanager
def open_document(source: Source) -> Iterator[Document]:
    with source.open_seekable() as stream:
        yield Document(Package(source.name, stream))
