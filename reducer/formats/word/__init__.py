"""Word documents: read as one record with a line for each paragraph, and written again with tracked changes."""

from collections.abc import Iterator

from reducer.formats.block import Block
from reducer.formats.sources import Source
from reducer.formats.text import TextBlock
from reducer.formats.word.document import open_document
from reducer.prose.styled import LINE_BREAK
from reducer.text.wrapping import LINE


def read_blocks(source: Source, *, shaped: bool = True) -> Iterator[Block]:
    """Unless it is to be written again in its shape, each paragraph is a record."""
    with open_document(source) as document:
        block, text = document.block(), document.text
    if text and shaped:
        yield block
    elif text:
        yield TextBlock(len(text), [(LINE, f"{line}\n") for line in text.replace(LINE_BREAK, " ").split("\n")], False)
