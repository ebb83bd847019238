"""Word documents: read as one record with a line for each paragraph, and written again with tracked changes."""

from collections.abc import Iterator, Sequence

from reducer.formats.block import Block, Parsed, Reject
from reducer.formats.sources import Source
from reducer.formats.text import TextBlock
from reducer.formats.word.document import open_document
from reducer.prose.styled import LINE_BREAK, STYLED
from reducer.text.wrapping import LINE


class WordBlock(TextBlock):
    """Its text keeps its markup, and a paragraph that went leaves no line."""

    def parse(self, reject: Reject) -> Parsed:
        return Parsed([[text for _, text in self.items]], self.items)

    def as_text(self, parsed: Parsed, reductions: Sequence[str]) -> str:
        paragraphs = [line for text in reductions for line in text.split("\n") if line.strip()]
        return "".join([f"{line}\n" for line in paragraphs]).replace(LINE_BREAK, "\n")


def read_blocks(source: Source, *, shaped: bool = True) -> Iterator[Block]:
    """Unless it is to be written again in its shape, each paragraph is a record."""
    with open_document(source) as document:
        text = document.text
    if text and shaped:
        yield WordBlock(len(text), [(STYLED, text)], followed=False)
    elif text:
        yield TextBlock(len(text), [(LINE, f"{line}\n") for line in text.replace(LINE_BREAK, " ").split("\n")], False)
