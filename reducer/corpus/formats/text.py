"""Plain text: a record is a line, or a hard-wrapped paragraph."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from reducer.corpus.decoding import LineReader
from reducer.corpus.formats.block import Block, Parsed, Reject, to_json
from reducer.text import wrapping


@dataclass
class TextBlock(Block):
    lines: list[str]
    followed: bool  # by another source, whose first line must not run on from our last

    def parse(self, reject: Reject) -> Parsed:
        return Parsed([list(map(wrapping.join, self.lines))], self.lines)

    def as_jsonl(self, parsed: Parsed, additions: Sequence[dict[str, Any]]) -> str:
        pairs = zip(parsed.columns[0], additions, strict=True)
        return "".join([to_json({"text": text, **addition}) + "\n" for text, addition in pairs])

    def as_text(self, parsed: Parsed, reductions: Sequence[str]) -> str:
        missing_end = "\n" if self.followed else ""
        pairs = zip(reductions, self.lines, strict=True)
        return "".join([text + (line[len(line.rstrip("\r\n")) :] or missing_end) for text, line in pairs])


def read_blocks(reader: LineReader, *, unwrap: bool, followed: bool) -> Iterator[Block | None]:
    for lines in _unwrapped(reader) if unwrap else reader:
        yield TextBlock(sum(map(len, lines)), lines, followed) if lines else None


def _unwrapped(reader: LineReader) -> Iterator[list[str]]:
    paragraphs = wrapping.Paragraphs()
    paused = False
    for lines in reader:
        if items := paragraphs.flush() if paused and not lines else paragraphs.feed(lines):
            yield items
        if paused := not lines:
            yield []
    if items := paragraphs.flush():
        yield items
