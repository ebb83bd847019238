"""Plain text: a record is a line, or a hard-wrapped paragraph."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from reducer.formats.block import Block, Parsed, Reject, line_end, to_json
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
        return "".join([text + (line_end(line) or missing_end) for text, line in pairs])


def read_blocks(arrivals: Iterable[list[str]], *, unwrap: bool, followed: bool) -> Iterator[Block | None]:
    for lines in _unwrapped(arrivals) if unwrap else arrivals:
        yield TextBlock(sum(map(len, lines)), lines, followed) if lines else None


def _unwrapped(arrivals: Iterable[list[str]]) -> Iterator[list[str]]:
    paragraphs = wrapping.Paragraphs()
    paused = False
    for lines in arrivals:
        if items := paragraphs.flush() if paused and not lines else paragraphs.feed(lines):
            yield items
        if paused := not lines:
            yield []
    if items := paragraphs.flush():
        yield items
