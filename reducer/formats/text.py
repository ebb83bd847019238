"""Plain text: a record is a line, or the lines of a hard-wrapped sentence."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from reducer.formats.block import Block, Parsed, Reject, line_end, to_json
from reducer.formats.undecoded import Undecoded, characters_in
from reducer.text.wrapping import LINE, Item, Lines, join


@dataclass
class TextBlock(Block):
    items: list[Item]
    followed: bool  # by another source, whose first line must not run on from our last
    mark: str = ""  # a byte-order mark to open with
    joined: bool = False  # a wrapped sentence is given on one line

    def parse(self, reject: Reject) -> Parsed:
        texts = [text.rstrip("\r\n") for _, text in self.items]
        return Parsed([list(map(join, texts)) if self.joined else texts], self.items)

    def formats(self, parsed: Parsed) -> list[str]:
        return ["text" if kind == LINE else kind for kind, _ in parsed.records]

    def as_jsonl(self, parsed: Parsed, additions: Sequence[dict[str, Any]]) -> str:
        pairs = zip(parsed.columns[0], additions, strict=True)
        return "".join([to_json({"text": text, **addition}) + "\n" for text, addition in pairs])

    def as_text(self, parsed: Parsed, reductions: Sequence[str]) -> str:
        missing_end = "\n" if self.followed else ""
        pairs = zip(reductions, parsed.records, strict=True)
        return self.mark + "".join([text + (line_end(line) or missing_end) for text, (_, line) in pairs])

    def verbatim(self, parsed: Parsed) -> str:
        text = "".join([line for _, line in parsed.records])
        return self.mark + text + "\n" * (self.followed and bool(text) and not text.endswith(("\n", "\r")))


@dataclass
class LineBlock(TextBlock):
    """Each item is a plain line. They are kept as they were read, which is quicker to send to a worker."""

    lines: Sequence[str] = ()

    def parse(self, reject: Reject) -> Parsed:
        return Parsed([[line.rstrip("\r\n") for line in self.lines]], list(zip(repeat(LINE), self.lines)))


def read_blocks(
    arrivals: Iterable[Sequence[str]], *, unwrap: bool, followed: bool, mark: str, joined: bool
) -> Iterator[Block | None]:
    reader, marks = Lines(unwrap=unwrap), iter([mark])

    def block(items: list[Item]) -> TextBlock:
        size = sum([len(text) for _, text in items])
        return TextBlock(size, items, followed, next(marks, ""), joined and unwrap)

    for lines in arrivals:
        if not lines:
            yield None
            continue
        # Where no line is laid out again or joined to another, its kind does not matter.
        items = None if joined and not unwrap else reader.feed(lines)
        if items is None or (isinstance(lines, Undecoded) and items == list(zip(repeat(LINE), lines))):
            yield LineBlock(characters_in(lines), [], followed, next(marks, ""), lines=lines)
        elif items:
            yield block(items)
    if items := reader.flush():
        yield block(items)
